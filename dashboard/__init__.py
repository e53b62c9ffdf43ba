"""The web pages, their figures and the report."""
