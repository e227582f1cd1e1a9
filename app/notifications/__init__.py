"""Telling the owner and their programs what happened, through a durable outbox."""
