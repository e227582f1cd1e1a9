"""Links between notes, and the folders that notes lie in."""
