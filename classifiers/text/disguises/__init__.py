"""Styled, borrowed and scattered letters, and how they are undone."""
