"""One module a subcommand: its docstring is the help, `add_arguments` declares it and `run` does it."""
