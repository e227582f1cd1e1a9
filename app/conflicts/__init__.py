"""Contradictions between any two texts that one agent may be given."""
