"""Bursts: bombs and boosts, told from the rushes of honest buyers."""
