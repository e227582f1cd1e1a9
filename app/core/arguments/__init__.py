"""What callers send: how it is read, limited and refused."""
