"""Find copies and benchmark leaks in a text corpus."""
