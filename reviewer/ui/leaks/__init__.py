"""The parts of the Leaks page."""
