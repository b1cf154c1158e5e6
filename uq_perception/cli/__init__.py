"""The `uq-perception` command, one file per subcommand."""
