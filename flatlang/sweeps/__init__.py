"""Many runs of one script, with one row of results for each."""
