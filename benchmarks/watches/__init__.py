"""Watches: how right they are, what they cost, and Lucene's Monitor beside them."""
