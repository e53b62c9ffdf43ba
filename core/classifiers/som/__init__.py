"""Self-organizing maps: the lattice, the trainers and the labelling of nodes."""
