"""The account model, and what labels say of an account."""
