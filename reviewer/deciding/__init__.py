"""From scores, a policy and decisions to verdicts, groups and receipts. Nothing here does I/O."""
