"""Turns a stream of news articles into a stream of stories."""
