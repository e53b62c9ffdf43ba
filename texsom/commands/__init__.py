"""The commands of `texsom`, by subject. They parse, call a use case and print."""
