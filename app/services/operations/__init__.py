"""Running the service: jobs, backups, privacy and probes."""
