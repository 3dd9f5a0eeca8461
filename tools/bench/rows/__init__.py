"""What the benchmark measures. Each function gives the figures of one row."""
