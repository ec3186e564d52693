"""An article as it is written, for watches, which need the stop words and exact spellings."""

from itertools import pairwise

import numpy as np

from tdtstream.records.analysed import Wording
from tdtstream.text.languages import JAPANESE
from tdtstream.text.pages import Page
from tdtstream.text.scanning import END, START, Spans


def wordings_of(page: Page, spans: Spans) -> list[Wording]:
    if page.language != JAPANESE:
        return [Wording(article.encode()) for article in page.articles]
    breaks = np.zeros(page.offsets[-1] + 1, np.bool_)
    breaks[spans[:, START]] = breaks[spans[:, END]] = True
    return [
        Wording(article.encode(), np.packbits(breaks[start:end], bitorder="little").tobytes())
        for article, (start, end) in zip(page.articles, pairwise(page.offsets), strict=True)
    ]
