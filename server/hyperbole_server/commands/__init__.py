"""The subcommands. Each module has `add_to(commands)`, and imports what is slow only when it runs."""
