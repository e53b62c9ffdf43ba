"""Texture features, one file for each family."""
