"""Credentials that were stored: warning the writer, telling the owner, and removing them."""
