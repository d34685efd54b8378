"""Telling a site of later changes."""
