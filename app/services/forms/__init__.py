"""The script that sites add to their forms, and its tokens."""
