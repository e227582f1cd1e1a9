"""Cutting text into passages, terms and snippets."""
