"""One file for each way to command an arm."""
