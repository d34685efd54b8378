"""The demo's simulated site."""
