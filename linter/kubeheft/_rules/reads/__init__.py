"""KH1xx: what one read costs."""
