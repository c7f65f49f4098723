"""Theme and server settings of the app."""
