"""What only reruns a source's comparison. The service uses none of it."""
