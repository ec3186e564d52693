"""Subject tags for articles: training a model, keeping it in a file, and tagging with it."""

from tdtstream.tagging.corpus import Example
from tdtstream.tagging.model import Model
from tdtstream.tagging.names import IPTC_TOPICS, TagName, check_names, read_names
from tdtstream.tagging.quality import Quality
from tdtstream.tagging.serving import Taggers
from tdtstream.tagging.similarity import similarity
from tdtstream.tagging.training import train

__all__ = [
    "IPTC_TOPICS",
    "Example",
    "Model",
    "Quality",
    "TagName",
    "Taggers",
    "check_names",
    "read_names",
    "similarity",
    "train",
]
