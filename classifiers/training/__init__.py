"""From a site's labels to its model."""
