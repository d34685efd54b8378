"""Sites, keys, users and sessions."""
