"""The parts of the Calibrate page."""
