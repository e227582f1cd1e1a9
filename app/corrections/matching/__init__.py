"""What changed between two texts, and whether a third still says the old thing. Pure, and with no model."""
