"""Keeps what terms leave out of an article, for watches to read."""

from itertools import accumulate, pairwise

import numpy as np

from tdtstream.records.analysed import Wording
from tdtstream.text.languages import JAPANESE
from tdtstream.text.pages import Page
from tdtstream.text.scanning import END, START, Spans


def wordings_of(page: Page, spans: Spans) -> list[Wording]:
    if page.language != JAPANESE:
        return [Wording(article.encode()) for article in page.articles]
    starts = list(accumulate(map(len, page.articles), initial=0))
    breaks = np.zeros(starts[-1] + 1, np.bool_)
    breaks[spans[:, [START, END]]] = True
    return [
        Wording(article.encode(), np.packbits(breaks[start:end], bitorder="little").tobytes())
        for article, (start, end) in zip(page.articles, pairwise(starts), strict=True)
    ]
