"""Tasks: work that someone owes, from when it is added until it is finished."""
