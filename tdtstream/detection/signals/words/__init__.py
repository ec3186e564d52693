"""Likeness by shared words, within each language."""
