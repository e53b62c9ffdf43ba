"""One script for each page, which Streamlit runs from top to bottom."""
