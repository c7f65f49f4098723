"""The command. Its modules import the core inside each command, so that --help is quick."""
