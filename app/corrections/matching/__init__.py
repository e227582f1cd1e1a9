"""What changed between two texts, and whether a third still says the old thing. Models are handed in."""
