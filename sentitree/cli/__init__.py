"""The `sentitree` command. Each subcommand is imported only when it runs."""
