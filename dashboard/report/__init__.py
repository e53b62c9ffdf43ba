"""The report: one HTML file that explains a study and lets an expert review its labels, offline."""
