"""Work that no caller waits for: jobs, sweeps and loops."""
