"""Searching by keyword, over a copy of the index in memory."""
