"""New files made from a result. The input is never changed."""
