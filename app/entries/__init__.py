"""Entries: results, notes and knowledge, with their versions."""
