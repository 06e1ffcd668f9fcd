"""Takes a checked tree, and tells what its code reads and changes, and how it depends on places."""
