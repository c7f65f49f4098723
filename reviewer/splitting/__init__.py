"""Splits that no duplicate or similar pair crosses, and audits of the splits that data already has."""
