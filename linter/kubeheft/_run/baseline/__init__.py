"""Known findings: the file that lists them, and whether a finding of today is one of them."""
