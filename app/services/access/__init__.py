"""Who may do what: sites, keys, users and sessions."""
