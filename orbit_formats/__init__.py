"""Readers of text, documents and dates, for both the server and the Mac agent. This package imports neither."""
