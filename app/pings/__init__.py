"""Ping URLs: monitoring a job with one request, in the manner of Healthchecks."""
