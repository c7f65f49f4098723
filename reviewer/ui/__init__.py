"""The app's server and widgets: the only part of the package that knows Streamlit."""
