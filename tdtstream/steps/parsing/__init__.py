"""From a raw record, in whatever shape its feed gives it, to an article."""

from tdtstream.steps.parsing.parser import Parser, describe_rejection

__all__ = ["Parser", "describe_rejection"]
