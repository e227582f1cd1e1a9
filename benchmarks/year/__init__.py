"""A year's use: `sample` plays some hours through the real tools, `copies` repeats them, and `calls` is timed."""
