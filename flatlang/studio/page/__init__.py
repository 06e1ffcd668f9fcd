"""What the browser loads, beside the viewer."""
