"""Reading what studies found."""
