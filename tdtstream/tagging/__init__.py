"""Subject tags for articles: training a model, keeping it in a file, and tagging with it."""

from tdtstream.tagging.model import Model
from tdtstream.tagging.quality import Quality
from tdtstream.tagging.serving import Taggers
from tdtstream.tagging.training import Example, train

__all__ = ["Example", "Model", "Quality", "Taggers", "train"]
