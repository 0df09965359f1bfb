"""wrangler, whose generated controllers are both a live client and an informer."""
