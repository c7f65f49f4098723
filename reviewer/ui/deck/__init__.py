"""The deck: cards judged by keyboard, with a prefetched queue and an outbox."""
