"""What the agents believe about a topic, and why. It is put together from records, with no language model."""
