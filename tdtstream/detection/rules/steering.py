"""Carries out a person's commands."""

from typing import assert_never

from tdtstream.detection.ledger import changes, corrections
from tdtstream.detection.ledger.model import Topic
from tdtstream.detection.rules import (
    labels,
    lifecycle,
    linking,
    outcomes,
    removal,
    storylines,
    undo,
    watches,
)
from tdtstream.detection.rules.identity import hash_of
from tdtstream.detection.rules.intake import has_words
from tdtstream.detection.rules.refusal import (
    RefusedError,
    held_storyline,
    held_topic,
    live_topic,
    placed_article,
)
from tdtstream.detection.rules.turn import Turn, Turns, make_id
from tdtstream.detection.signals.words.changes import Seed
from tdtstream.detection.signals.words.engine.questions import Reading
from tdtstream.detection.signals.words.signal import to_words
from tdtstream.records import commands, events
from tdtstream.records.analysed import Tag, Tagging

#: Followed topics are scored for every article, so their number is limited.
MAX_FOLLOWED = 1000


def obey(turns: Turns, command: commands.AnyCommand, answer_in: str) -> None:
    """`answer_in` is the command's own stream, or any other if that does not exist."""
    turn = turns[answer_in]
    try:
        if command.id in turn.ledger.corrections:
            raise RefusedError(f"command {command.id} has been carried out before")
        match command:
            case commands.TakeDown():
                _take_down(turns, turn, command)
            case commands.Undo():
                undo.undo(turn, command)
            case commands.ChangeWatches():
                watches.obey(turn, command)
            case _ if answer_in != command.stream:
                raise RefusedError(f"there is no stream {command.stream!r}")
            case commands.Follow():
                _follow(turn, command)
            case (
                commands.RenameStoryline()
                | commands.MergeStorylines()
                | commands.Join()
                | commands.Leave()
            ):
                _steer_storyline(turn, command)
            case _:
                undo.keep(turn, _correct(turn, command))
    except RefusedError as refusal:
        turn.emit(events.CommandRejected, {"reason": str(refusal)})


def overhear(turns: Turns, command: commands.AnyCommand) -> None:
    """Do this detector's part of a command that another one answers."""
    if isinstance(command, commands.TakeDown):
        removal.take_down(turns, command)
    elif isinstance(command, commands.Undo):
        undo.lift_ban(turns.common, command)
    elif isinstance(command, commands.ChangeWatches):
        watches.overhear(turns.common, command)


def _correct(
    turn: Turn,
    command: commands.Move
    | commands.Retag
    | commands.Merge
    | commands.Split
    | commands.Rename
    | commands.Close,
) -> corrections.AnyCorrection:
    match command:
        case commands.Move():
            return _move(turn, command)
        case commands.Retag():
            return _retag(turn, command)
        case commands.Merge():
            return _merge(turn, command)
        case commands.Split():
            return _split(turn, command)
        case commands.Rename():
            topic = live_topic(turn.ledger, command.topic_id)
            name = topic.headline if topic.headline_from is None else None
            labels.rename(turn, topic, command.headline)
            return corrections.Renamed(command.id, command.sent_at, topic.id, name)
        case commands.Close():
            lifecycle.close(turn, live_topic(turn.ledger, command.topic_id), "command")
            return corrections.Closed(command.id, command.sent_at, command.topic_id)
    assert_never(command)


def _take_down(turns: Turns, turn: Turn, command: commands.TakeDown) -> None:
    if not command.article_id and not command.url:
        raise RefusedError("a takedown needs an article's id or URL")
    if command.stream not in turns and not (command.everywhere and command.url):
        raise RefusedError(f"there is no stream {command.stream!r}")
    if not removal.take_down(turns, command):
        turn.emit(events.ArticleBlocked, {})


def _follow(turn: Turn, command: commands.Follow) -> None:
    if command.keywords and has_words(command.keywords):
        watches.watch_keywords(turn, command.name, command.keywords)
        if not command.examples:
            return
    texts, ledger = command.examples, turn.ledger
    if not texts or not all(map(has_words, texts)):
        raise RefusedError("a followed topic needs examples, each with usable words")
    if len(ledger.followed) >= MAX_FOLLOWED:
        raise RefusedError(f"{MAX_FOLLOWED} topics are followed already: close one first")
    # From the command's id alone, so that sending it twice is noticed.
    topic_id = make_id(f"{ledger.stream}\0\0follow\0{command.id}")
    if topic_id in ledger.topics:
        raise RefusedError(f"command {command.id} has been carried out before")

    readings: dict[str, list[Reading]] = {}
    for text in texts:
        reading = turn.words.language(text.lang).read(text, turn.policy.max_terms)
        readings.setdefault(text.lang, []).append(reading)
    topic = Topic(
        id=topic_id,
        lang=texts[0].lang,
        headline=command.name,
        headline_from=None,
        keywords=to_words(readings[texts[0].lang][-1].key_words),
        parent_id=topic_id,
        permanent=True,
    )
    turn.commit(changes.Open(topic))
    for lang, own in readings.items():
        turn.commit(Seed(topic.id, lang, tuple(reading.vector for reading in own)))
    linking.plot_examples(turn, topic, command)
    turn.emit_about(topic, events.TopicFollowed, {"lang": topic.lang, "keywords": topic.keywords})


def _move(turn: Turn, command: commands.Move) -> corrections.Moved:
    article = placed_article(turn.ledger, command.article_id)
    source = turn.ledger.topics[article.topic_id]
    if not source.live:
        raise RefusedError(f"article {article.id} is in a topic that has closed")
    into = _destination(turn, source, command.topic_id)
    article_ids, former = lifecycle.with_reprints([article]), undo.former(source)
    lifecycle.move(turn, article_ids, source, into, "command")
    return corrections.Moved(
        command.id,
        command.sent_at,
        article_ids,
        source.id,
        into.id,
        None if source.live else former,
    )


def _merge(turn: Turn, command: commands.Merge) -> corrections.Moved:
    topic = live_topic(turn.ledger, command.topic_id)
    into = _destination(turn, topic, command.into)
    if topic.permanent:
        raise RefusedError(
            f"topic {topic.id} is followed or known, and is never absorbed: merge the other way"
        )
    article_ids, former = list(topic.articles), undo.former(topic)
    lifecycle.merge(turn, topic, into, "command")
    return corrections.Moved(command.id, command.sent_at, article_ids, topic.id, into.id, former)


def _destination(turn: Turn, source: Topic, topic_id: str) -> Topic:
    if topic_id == source.id:
        raise RefusedError(f"topic {topic_id} is both the source and the destination")
    return live_topic(turn.ledger, topic_id)


def _split(turn: Turn, command: commands.Split) -> corrections.SplitOff:
    topic = live_topic(turn.ledger, command.topic_id)
    articles = [placed_article(turn.ledger, i) for i in dict.fromkeys(command.article_ids)]
    for article in articles:
        if article.topic_id != topic.id:
            raise RefusedError(f"article {article.id} is not in topic {topic.id}")
    if not 0 < len(lifecycle.with_reprints(articles)) < len(topic.articles):
        raise RefusedError("a split must take some of the topic's articles, and leave some")
    new = lifecycle.split(turn, articles, topic, "command")
    return corrections.SplitOff(command.id, command.sent_at, new.id, topic.id)


def _retag(turn: Turn, command: commands.Retag) -> corrections.Retagged:
    # An article that has been forgotten can still be retagged: only consumers keep tags.
    if turn.common.bans.find(turn.ledger.stream, [hash_of("id", command.article_id)]):
        raise RefusedError(f"article {command.article_id} has been taken down")
    article = turn.ledger.articles.get(command.article_id) or turn.ledger.trace_of(
        command.article_id
    )
    was_by_hand = article is not None and article.tagged_by_hand
    if article:
        turn.commit(changes.HoldTags(command.article_id, by_hand=True))
    names = dict.fromkeys(command.tags)
    tags = [Tag(name, share=round(1 / len(names), 4), confidence=1.0) for name in names]
    outcomes.tell_tags(turn, command.article_id, Tagging(tags, [], None))
    previous = command.previous or Tagging([], [], None)
    return corrections.Retagged(
        command.id, command.sent_at, command.article_id, previous, was_by_hand
    )


def _steer_storyline(
    turn: Turn,
    command: commands.RenameStoryline | commands.MergeStorylines | commands.Join | commands.Leave,
) -> None:
    ledger = turn.ledger
    match command:
        case commands.RenameStoryline():
            storyline = held_storyline(ledger, command.parent_id)
            storylines.rename(turn, storyline, command.name)
            turn.updated_storylines[storyline.id] = storyline
        case commands.MergeStorylines():
            storyline = held_storyline(ledger, command.parent_id)
            if command.into == storyline.id:
                raise RefusedError(f"storyline {storyline.id} cannot be merged with itself")
            storylines.merge(turn, storyline, held_storyline(ledger, command.into))
        case commands.Join():
            topic, target = held_topic(ledger, command.topic_id), command.parent_id
            if target not in ledger.storylines:
                target = held_topic(ledger, target).parent_id
            if target == topic.parent_id:
                raise RefusedError(f"topic {topic.id} is there already")
            storyline = ledger.storylines.get(target) or storylines.storyline_of(
                turn, ledger.topics[command.parent_id]
            )
            storylines.join(turn, topic, storyline, by_hand=True)
        case commands.Leave():
            topic = held_topic(ledger, command.topic_id)
            if topic.parent_id not in ledger.storylines:
                raise RefusedError(f"topic {topic.id} is in no storyline")
            storylines.leave(turn, topic)
