"""Reports as one HTML file that needs no network. They need the `html` extra."""
