"""Telling an agent what the owner made of its question or proposal."""
