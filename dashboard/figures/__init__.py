"""Pure functions from numbers to Plotly figures, shared by the pages, the report and notebooks."""
