"""Turns an article's title and text into terms, in any language.

The way through: `pages` joins articles of one language (asking `identification`, after `notices`
has taken out what is not news), `scanning` finds their words, `lexicon` gives each word its term
(asking `words` or `japanese` about a new one), and `assembly` makes a `Text` of each article.
"""

from tdtstream.text.analyser import TextAnalyser
from tdtstream.text.limits import MAX_CHARACTERS, MAX_WORDS

#: Changes when the same article would get other terms. The user dictionary does not change it.
ANALYSIS_VERSION = 2

__all__ = ["ANALYSIS_VERSION", "MAX_CHARACTERS", "MAX_WORDS", "TextAnalyser"]
