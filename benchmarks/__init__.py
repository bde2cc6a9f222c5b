"""Ratios against peers, in one run. Timings are benchmarks, never tests."""
