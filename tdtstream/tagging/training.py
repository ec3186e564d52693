"""Learning a model from tagged articles."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from tdtstream.errors import TdtstreamError
from tdtstream.records.tags import TagSpellings
from tdtstream.settings import Settings
from tdtstream.tagging.corpus import Corpus, Example, Progress
from tdtstream.tagging.linear.method import LinearMethod
from tdtstream.tagging.model import Model
from tdtstream.tagging.names import TagName
from tdtstream.tagging.pdmm.bags import count_words
from tdtstream.tagging.pdmm.method import PaperMethod
from tdtstream.tagging.pdmm.theta import learn_theta
from tdtstream.tagging.quality import Quality
from tdtstream.tagging.tagger import Description, Tagger
from tdtstream.text import TextAnalyser

log = logging.getLogger(__name__)

#: Articles with tags that a language needs.
MIN_ARTICLES = 10
MAX_TAGS = 10_000
#: A language gets no tagger if it has fewer articles than this and under a hundredth of all, since
#: those are probably misidentified.
_STRAYS = 100


def train(
    examples: Iterable[Example],
    settings: Settings,
    progress: Callable[[str, float], None] = lambda lang, done: None,
    names: Iterable[TagName] = (),
) -> Model:
    """Learn a tagger for each language that has enough examples, by `settings.tagger.method`.

    An example replaces any earlier one with its id, and one with no words is left out.
    `names` give tags their codes.
    """
    latest = {example.id: example for example in examples}.values()
    spellings = TagSpellings(tag for example in latest for tag in example.tags)
    codes = {each.name: each.code for each in names if each.code}
    by_language = defaultdict(list)
    for example in latest:
        if example.text.terms:
            tags = spellings.respell(example.tags)
            by_language[example.text.lang].append(replace(example, tags=tags))
    tagged = {lang: sum(bool(each.tags) for each in group) for lang, group in by_language.items()}
    if (most := max(tagged.values(), default=0)) < MIN_ARTICLES:
        raise TdtstreamError(
            f"training needs at least {MIN_ARTICLES} articles with words and tags "
            f"in one language, and found {most}"
        )
    needed = articles_needed(sum(tagged.values()))
    taggers = []
    for lang, count in sorted(tagged.items()):
        if count >= needed:
            group = by_language[lang]
            taggers.append(_train_tagger(group, codes, settings, partial(progress, lang)))
        else:
            log.warning("no tagger for %s: it has %d of %d articles needed", lang, count, needed)
    return Model(taggers)


def articles_needed(total: int) -> int:
    """For one language to get a tagger, out of `total` in all languages."""
    return max(MIN_ARTICLES, min(_STRAYS, total // 100))


def _train_tagger(
    examples: Sequence[Example], codes: Mapping[str, str], settings: Settings, progress: Progress
) -> Tagger:
    corpus = Corpus.of(examples)
    if len(corpus.names) > MAX_TAGS:
        raise TdtstreamError(
            f"the articles have {len(corpus.names):,} different tags, and the limit is {MAX_TAGS:,}"
        )
    progress(0)
    method: LinearMethod | PaperMethod
    if settings.tagger.method == "default":
        analyser = TextAnalyser(settings.text)
        names = [analyser.analyse(name, "", corpus.lang) for name in corpus.names]
        method, given = LinearMethod.learn(corpus, names, progress)
    else:
        method, given = PaperMethod.learn(corpus, settings.tagger, progress)
    truth = corpus.labels.select(corpus.held_out())
    expected = Quality.of(
        ([corpus.names[tag] for tag in true], [corpus.names[tag] for tag in found])
        for true, found in zip(truth.lists(), given.lists(), strict=True)
    )
    description = Description(
        lang=corpus.lang,
        method=settings.tagger.method,
        alpha=settings.tagger.alpha,
        delta=settings.tagger.delta,
        tags=corpus.names,
        articles=len(corpus),
        expected=expected,
        guessed=sum(example.guessed for example in examples),
        codes={name: codes[name] for name in corpus.names if name in codes},
    )
    theta = learn_theta(count_words(corpus.batch), corpus.labels, *corpus.shape, settings.tagger)
    return Tagger(description, corpus.vocabulary, theta, method)
