"""Speed and accuracy beside peers. `python -m benchmarks` prints them."""
