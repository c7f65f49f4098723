"""Benchmark items in training data: finding, reviewing and removing them."""
