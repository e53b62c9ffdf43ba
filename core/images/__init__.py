"""Finding, decoding and labelling images."""
