"""Tells someone, by e-mail or chat, that the queue waits."""
