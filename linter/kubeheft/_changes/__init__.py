"""What a change does to the load: two revisions are analysed, their calls are paired, and changed lines are blamed."""
