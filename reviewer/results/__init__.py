"""A scan, a policy and people's decisions, put together."""
