"""Times the product beside its peers: `python -m benchmarks.speed DATA_DIR [--only NAME]`."""
