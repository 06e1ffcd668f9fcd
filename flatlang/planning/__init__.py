"""`plan`, and what it knows of hidden fields. Its loops are in the kernel: trials, search and strategy."""
