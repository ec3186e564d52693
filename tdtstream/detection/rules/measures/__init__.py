"""How well an article fits a topic, given the evidence of its words. Compiled by numba."""
