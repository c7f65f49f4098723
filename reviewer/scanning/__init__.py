"""The cascade, from a corpus to scored candidates."""
