"""Improving labels: edits, reviews, suspect labels and proposed groups."""
