"""client-go's clients and informers."""
