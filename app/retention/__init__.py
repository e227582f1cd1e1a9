"""What the owner need not see or keep of an agent: results filed without review, and deleting what is old."""
