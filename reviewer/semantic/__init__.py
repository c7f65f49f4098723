"""Vectors and their neighbours. Nothing here imports torch until a model is loaded."""
