"""Putting what keywords and meaning found into one order."""
