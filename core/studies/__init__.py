"""Planning, storing and running studies."""
