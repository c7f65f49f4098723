"""Reviewing groups: ranking them all, looking into one, acting on it, and trying keep rules."""
