"""`flatlang studio`: a page in the browser, on a live world that runs in a process of its own."""
