"""Managing agents and projects: profiles, instructions, renaming and merging."""
