"""`python -m texsom` is the `texsom` command."""

from .cli import main

main()
