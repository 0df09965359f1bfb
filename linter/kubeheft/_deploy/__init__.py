"""How a repository ships its programs: manifests, charts, images and start scripts. Nothing in them is run."""
