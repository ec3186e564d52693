"""Words that say nothing about a story."""

import stopwordsiso

from tdtstream.text.languages import ENGLISH

# Published English lists drop news: "fire", "bill", "won", "UK".
_ENGLISH = """
    a about above after again against all also am amid among an and any are as at be because been
    before being below between both but by can cannot could did do does doing down during each few
    for from further had has have having he her here hers herself him himself his how however i if
    in into is it its itself just me might more most must my myself no nor not now of off on once
    only onto or other our ours ourselves out over own said same say says shall she should since so
    some such than that the their theirs them themselves then there these they this those through
    to too under until up upon very via vs was we were what when where whether which while who whom
    whose why will with within without would yet you your yours yourself yourselves
"""
#: Stop words in lower case only.
ENGLISH_HOMOGRAPHS = frozenset({"may", "us"})

#: The longer words of the published lists include news ("trabajo", "état"). Frequent function
#: words are short, and the weighting of terms deals with the rest.
_LONGEST = 3
_SHORT_NEWS = {"мир", "дом", "мор", "قوة", "sex"}


def stop_words(language: str) -> frozenset[str]:
    if language == ENGLISH:
        return frozenset(_ENGLISH.split())
    listed = stopwordsiso.stopwords(language) - _SHORT_NEWS
    return frozenset(word for word in listed if len(word) <= _LONGEST)
