"""Chooses a topic's headline and keywords from its articles."""

from itertools import islice

from tdtstream.detection.ledger.changes import Label
from tdtstream.detection.ledger.model import Article, Topic
from tdtstream.detection.rules import storylines
from tdtstream.detection.rules.turn import Turn
from tdtstream.detection.signals.words.signal import to_words

#: A label is chosen again whenever its topic has grown by this factor.
GROWTH = 1.5
#: How many of the latest articles are considered.
SAMPLE = 12
#: A new headline must be this much more central than the old one, so that labels do not flicker.
INERTIA = 1.05


def keywords_of(article: Article) -> list[str]:
    return _phrases(to_words(article.key_words), article.headline)


def is_due(topic: Topic) -> bool:
    """A topic has no headline if that was taken down when it had no other article to offer one."""
    if len(topic.languages) > (len(topic.headlines) or 1) and topic.headline_from is not None:
        return True
    return topic.size >= GROWTH * topic.labelled_size or not topic.headline


def rename(turn: Turn, topic: Topic, name: str | None) -> None:
    """Give a topic a person's name for it, or else an article's headline again."""
    commit(turn, topic, Label(topic.id, name or "", None if name else "", topic.keywords))
    turn.updated_topics[topic.id] = topic
    if not name:
        relabel(turn, topic)


def relabel(turn: Turn, topic: Topic) -> None:
    articles = turn.ledger.articles
    sample = [articles[article_id] for article_id in islice(reversed(topic.articles), SAMPLE)]
    if topic.headline_from in topic.articles:
        sample.insert(0, articles[topic.headline_from])

    headline, headline_from, lang = topic.headline, topic.headline_from, topic.lang
    headlines: dict[str, tuple[str, str]] = {}
    if headline_from is not None:
        if len(topic.languages) > 1:
            speakers = _speakers(turn, topic, sample)
            headlines = dict.fromkeys(topic.languages, ("", ""))
            headlines |= {each.lang: (each.id, each.headline) for each in speakers}
            chosen = max(speakers, key=lambda each: _standing(topic, each), default=None)
            sample = [each for each in (*sample, *speakers) if chosen and each.lang == chosen.lang]
        else:
            chosen = _most_central(turn, topic, sample)
        headline, headline_from = (chosen.headline, chosen.id) if chosen else ("", "")
        lang = chosen.lang if chosen else lang
    if topic.followed:
        keywords = topic.keywords
    elif topic.live or topic.parked:
        keywords = _phrases(turn.words.central_words(topic, lang, sample), headline)
    else:
        # No vectors are left to choose by, so it keeps those that its articles still bear out.
        keywords = [word for word in topic.keywords if any(word in a.headline for a in sample)]
    if headline == topic.headline and set(keywords) == set(topic.keywords):
        keywords = topic.keywords
    else:
        turn.updated_topics[topic.id] = topic
    if headlines != topic.headlines:
        turn.updated_topics[topic.id] = topic
    commit(turn, topic, Label(topic.id, headline, headline_from, keywords, headlines))


def commit(turn: Turn, topic: Topic, label: Label) -> None:
    former = topic.headline
    turn.commit(label)
    if former != label.headline:
        storylines.after_headline_lapses(turn, topic.parent_id, former)


def _speakers(turn: Turn, topic: Topic, sample: list[Article]) -> list[Article]:
    """For each language, the article that speaks for the topic, if any is left."""
    ledger, speakers = turn.ledger, []
    for lang in topic.languages:
        present = ledger.find(topic.headlines.get(lang, ("", ""))[0])
        own = [
            each for each in (*present, *sample) if (each.topic_id, each.lang) == (topic.id, lang)
        ]
        older = (ledger.articles[article_id] for article_id in reversed(topic.articles))
        if speaker := _most_central(turn, topic, own) or next(
            (each for each in older if each.lang == lang), None
        ):
            speakers.append(speaker)
    return speakers


def _standing(topic: Topic, speaker: Article) -> float:
    """The main headline is in the language that the topic began in, until another outgrows that."""
    return topic.languages[speaker.lang] * (GROWTH if speaker.lang == topic.lang else 1)


def _most_central(turn: Turn, topic: Topic, sample: list[Article]) -> Article | None:
    """The articles are all in one language."""
    if not sample:
        return None
    merits = turn.words.centralities(topic, sample[0].lang, sample)
    for place, article in enumerate(sample):
        if topic.shows_title_of(article.id):
            merits[place] *= INERTIA
    return sample[merits.index(max(merits))]


def _phrases(words: list[str], headline: str) -> list[str]:
    """Join the parts of a name or of a Japanese compound that stand together in the headline."""
    parts = [word for word in words if word in headline and not word.islower()]
    if len(parts) < 2:
        return words
    phrases: list[str] = []
    for word in words:
        if word not in parts:
            phrases.append(word)
            continue
        gap = " " if word[0].isupper() else ""
        place = len(phrases)
        for other in [each for each in phrases if not each.islower()]:
            for joined in (f"{other}{gap}{word}", f"{word}{gap}{other}"):
                if joined in headline:
                    place, word = min(place, phrases.index(other)), joined
                    phrases.remove(other)
                    break
        phrases.insert(place, word)
    return phrases
