"""Sato and Nakagawa's mixture models: their four methods, and the shares and keywords of all."""
