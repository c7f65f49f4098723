"""The demo corpus, its labels and its benchmark."""
