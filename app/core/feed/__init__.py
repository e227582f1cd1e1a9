"""The feed: a row for each event, and reading those rows in order."""
