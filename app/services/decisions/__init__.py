"""The one kind of decision: how it is made, applied, listed and taken back."""
