"""The account model."""
