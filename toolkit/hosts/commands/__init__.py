"""The subcommands of `busy38-browser`. Each module has `register(subparsers)`."""
