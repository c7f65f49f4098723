"""Three training sets at one token budget, to measure what deduplication does to a model."""
