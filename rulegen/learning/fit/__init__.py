"""Runs a learner on a task's rows, and writes its rules beside those that the file keeps."""
