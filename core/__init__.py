"""The science, and the running of studies."""
