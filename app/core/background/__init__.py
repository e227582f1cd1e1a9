"""Work that no caller waits for: jobs, sweeps and their threads."""
