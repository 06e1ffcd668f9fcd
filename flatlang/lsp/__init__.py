"""The language server: `editing/` in the words of the Language Server Protocol."""
