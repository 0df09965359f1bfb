"""The speed benchmark: `python -m bench.speed DIRECTORY`."""
