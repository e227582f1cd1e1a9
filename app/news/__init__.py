"""Telling a run that is under way what the owner has said or decided since its heartbeat."""
