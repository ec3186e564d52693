"""Turns an article's title and text into terms, in any language.

An article passes through these modules in order:

1. `notices` removes what is not news, such as a paywall's message.
2. `pages` normalises it, finds its language (`language_tags` or `identification`), and joins it
   with its neighbours in that language into a page.
3. `scanning` finds the page's words and sentences.
4. `lexicon` looks up each word's term. `words` or `japanese` reads a word that it has not seen.
5. `assembly` makes a `Text` of each article, with `capitals` telling names from words.
"""

from tdtstream.text.analyser import TextAnalyser
from tdtstream.text.limits import MAX_CHARACTERS, MAX_WORDS

#: Changes when the same article would get other terms. The user dictionary does not change it.
ANALYSIS_VERSION = 2

__all__ = ["ANALYSIS_VERSION", "MAX_CHARACTERS", "MAX_WORDS", "TextAnalyser"]
