"""What the Numba kernels of features and classifiers are built from."""
