"""What `init` learns about a project, and the files that it writes."""
