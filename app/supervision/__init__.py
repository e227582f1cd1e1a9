"""Supervision: noticing what did not happen, budgets, and waking agents."""
