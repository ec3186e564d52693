"""How well the detector's topics match the true ones of a labelled corpus."""

from tdtstream.evaluation.corpus import Answer, Corpus, read_corpus
from tdtstream.evaluation.det import draw_det
from tdtstream.evaluation.figures import Figures, score
from tdtstream.evaluation.grouping import Grouping
from tdtstream.evaluation.mistakes import Mistake
from tdtstream.evaluation.protocol import paper_splits
from tdtstream.evaluation.storylines import StorylineFigures, score_storylines
from tdtstream.evaluation.trial import Result, detect, evaluate, sweep_thresholds

__all__ = [
    "Answer",
    "Corpus",
    "Figures",
    "Grouping",
    "Mistake",
    "Result",
    "StorylineFigures",
    "detect",
    "draw_det",
    "evaluate",
    "paper_splits",
    "read_corpus",
    "score",
    "score_storylines",
    "sweep_thresholds",
]
