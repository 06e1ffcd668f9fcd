"""What a running script has besides its world: input, output, texts, params, and its errors put into words."""
