"""The server's side of `orbit sync`. The command, in `app/cli/syncing`, works out what has changed."""
