"""Asks: questions that an agent puts to the owner and waits for, such as for a yes before it sends a mail."""
