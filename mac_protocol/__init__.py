"""What the server and `orbit-mac` both speak: the relay's messages, outcomes, cards and grants."""
