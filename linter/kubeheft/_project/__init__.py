"""What is on disk: which files make up a project, its Go modules and its manifests."""
