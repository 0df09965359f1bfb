"""What every library needs: options, namespaces, resources and URLs as facts have them."""
