"""The prompt: entries and `:` commands, typed, pasted or piped."""
