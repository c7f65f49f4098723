"""Calibration statistics: pure functions over arrays of scores and labels."""
