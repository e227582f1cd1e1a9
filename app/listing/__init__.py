"""`orbit_list`: what an agent can read of tasks, runs, other agents and recent changes."""
