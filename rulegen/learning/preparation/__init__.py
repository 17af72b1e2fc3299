"""Makes a table, the options and any rule file to add to into a task to learn."""
