"""What the text declares: files, functions, names, types, and the places that write to a variable."""
