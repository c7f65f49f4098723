"""Exports: kept rows in the format they came in, and tables for people."""
