"""The workspace: what people decided, and the tables that can be rebuilt."""
