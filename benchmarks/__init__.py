"""Speed, measured beside a rival in one run: `python -m benchmarks [ROW...]`."""
