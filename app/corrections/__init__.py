"""Following the owner's correction to everything that rests on what was wrong."""
