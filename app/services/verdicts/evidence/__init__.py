"""Evidence from outside the text: a site's lists, forms, labels and history."""
