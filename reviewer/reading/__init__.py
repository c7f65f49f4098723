"""The one reader: files as people have them, turned into Arrow columns."""
