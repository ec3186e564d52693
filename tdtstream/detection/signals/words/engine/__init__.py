"""The numerical half of the words signal: vectors, the index and passages, compiled by numba."""
