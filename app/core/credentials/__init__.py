"""Recognising credentials in text, and masking them. `app/secrets` tells the owner of them and redacts them."""
