"""What to do about a finding: the cures that rules propose, and the choice among them."""
