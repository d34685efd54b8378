"""What the service does when it is killed, stalled or locked."""
