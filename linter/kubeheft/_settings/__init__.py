"""Settings files and flags: how they are found, validated and merged into the settings of one file."""
