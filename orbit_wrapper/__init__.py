"""The parts of `orbit run`, which reports any command to Orbit as a run."""
