"""What the service benchmarks share: servers, their peers, load, and the accounting of CPU time."""
