"""Exact copies, shingles, MinHash/LSH, the passage index and exact overlap."""
