"""The workbench: a page in the browser for editing rules with their figures in sight."""
