"""The mathematics: no database, HTTP, clock or settings."""
