"""What every stage shares: errors, limits, the disk cache, and the subset that machine code can run."""
