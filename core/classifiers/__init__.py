"""Classifiers, one file or folder for each."""
