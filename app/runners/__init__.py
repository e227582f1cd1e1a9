"""The server's side of `orbit runner`: what each runner should start and stop, and what came of its runs."""
