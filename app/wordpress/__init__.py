"""Our WordPress plugin, and the routes that only it calls."""
