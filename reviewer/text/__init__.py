"""Match text, digests, tokens, the guard and diffs: what the product knows about text."""
