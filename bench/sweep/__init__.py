"""Random rows for the benchmark, drawn from a seed."""
