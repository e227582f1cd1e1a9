"""Searching by meaning: the models, and the stores of their vectors."""
