"""Saved models: fitting them, their file, and classifying new images."""
