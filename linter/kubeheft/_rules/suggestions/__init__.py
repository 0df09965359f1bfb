"""What to do about a finding: the suggestions that rules propose, and the choice among them."""
