"""Carries out a person's commands. Each checks all that it needs before it changes anything."""

from typing import assert_never

from tdtstream.detection import labels, lifecycle
from tdtstream.detection.articles import has_words
from tdtstream.detection.engine import to_words
from tdtstream.detection.identity import ban_hash, make_id
from tdtstream.detection.state import changes
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.turn import Turn
from tdtstream.records import commands, events
from tdtstream.records.analysed import Tag

#: Followed topics are scored for every article, so their number is limited.
MAX_FOLLOWED = 1000


class _RefusedError(Exception):
    pass


def obey(turn: Turn, command: commands.AnyCommand) -> None:
    try:
        match command:
            case commands.Follow():
                _follow(turn, command)
            case commands.Move():
                _move(turn, command)
            case commands.Retag():
                _retag(turn, command)
            case commands.Merge():
                _merge(turn, command)
            case commands.Split():
                _split(turn, command)
            case commands.Rename():
                _rename(turn, command)
            case commands.Close():
                lifecycle.close(turn, _live_topic(turn, command.topic_id), "command")
            case commands.TakeDown():
                _take_down(turn, command)
            case _:
                assert_never(command)
    except _RefusedError as refusal:
        turn.emit(events.CommandRejected, {"reason": str(refusal)})


def _follow(turn: Turn, command: commands.Follow) -> None:
    keywords = command.keywords
    texts = [*command.examples, *([keywords] if keywords else [])]
    if not texts or not all(map(has_words, texts)):
        raise _RefusedError("a followed topic needs keywords or examples, each with usable words")
    if len({text.lang for text in texts}) > 1:
        raise _RefusedError("keywords and examples must all be in one language")
    language = turn.state.language(texts[0].lang)
    if len(language.followed) >= MAX_FOLLOWED:
        raise _RefusedError(f"{MAX_FOLLOWED} topics are followed already: close one first")
    # From the command's id alone, so that sending it twice is noticed.
    topic_id = make_id(f"{turn.state.name}\0\0follow\0{command.id}")
    if topic_id in turn.state.topics:
        raise _RefusedError(f"command {command.id} has been carried out before")

    readings = [language.engine.read(text, 0.0, turn.policy.scoring) for text in texts]
    topic = Topic(
        id=topic_id,
        lang=texts[0].lang,
        headline=command.name,
        headline_from=None,
        keywords=to_words(readings[-1].key_words),
        parent_id=topic_id,
        permanent=True,
        required_terms=tuple(memoryview(keywords.terms).cast("I")) if keywords else (),
    )
    # Keywords are no seed: so few words would draw in every article that has just one of them.
    seeds = tuple(reading.vector for reading in readings[: len(command.examples)])
    turn.commit(changes.Open(topic, seeds))
    turn.emit_about(
        topic, events.TopicFollowed, {"lang": topic.lang, "keywords": list(topic.keywords)}
    )


def _move(turn: Turn, command: commands.Move) -> None:
    member = _member(turn, command.article_id)
    source = turn.state.topics[member.topic_id or ""]
    if source.slot is None:
        raise _RefusedError(f"article {member.id} is in a topic that has closed")
    into = _live_topic(turn, command.topic_id)
    _check_pair(source, into)
    lifecycle.move(turn, [member], source, into, "command")


def _retag(turn: Turn, command: commands.Retag) -> None:
    # An article that has been forgotten can still be retagged: only consumers keep tags.
    if ban_hash("id", command.article_id) in turn.state.banned:
        raise _RefusedError(f"article {command.article_id} has been taken down")
    if command.article_id in turn.state.members:
        turn.commit(changes.HoldTags(command.article_id))
    names = dict.fromkeys(command.tags)
    tags = [Tag(name, share=round(1 / len(names), 4), confidence=1.0) for name in names]
    turn.emit(
        events.ArticleTagged,
        {"article_id": command.article_id, "tags": tags, "keywords": [], "model": None},
    )


def _merge(turn: Turn, command: commands.Merge) -> None:
    topic, into = _live_topic(turn, command.topic_id), _live_topic(turn, command.into)
    _check_pair(topic, into)
    if topic.permanent:
        raise _RefusedError(
            f"topic {topic.id} is followed or known, and is never absorbed: merge the other way"
        )
    lifecycle.merge(turn, topic, into, "command")


def _split(turn: Turn, command: commands.Split) -> None:
    topic = _live_topic(turn, command.topic_id)
    members = [_member(turn, article_id) for article_id in dict.fromkeys(command.article_ids)]
    leaving = set()
    for member in members:
        if member.topic_id != topic.id:
            raise _RefusedError(f"article {member.id} is not in topic {topic.id}")
        leaving.update([member.id, *(member.reprints or ())])
    if not 0 < len(leaving) < len(topic.articles):
        raise _RefusedError("a split must take some of the topic's articles, and leave some")
    lifecycle.split(turn, members, topic, "command")


def _rename(turn: Turn, command: commands.Rename) -> None:
    topic = _live_topic(turn, command.topic_id)
    turn.commit(changes.Label(topic.id, command.headline, None, topic.keywords, topic.parent_id))
    turn.relabelled[topic.id] = topic


def _take_down(turn: Turn, command: commands.TakeDown) -> None:
    state = turn.state
    article_ids = [command.article_id] if command.article_id else []
    if url_hash := ban_hash("url", command.url):
        turn.commit(changes.Ban(url_hash))
        article_ids += [
            member.id
            for member in state.members.values()
            if member.url_hash == url_hash and ban_hash("id", member.id) not in state.banned
        ]
        if not article_ids:
            turn.emit(events.ArticleBlocked, {})
    elif not article_ids:
        raise _RefusedError("a takedown needs an article's id or URL")

    for article_id in dict.fromkeys(article_ids):
        turn.commit(changes.Ban(ban_hash("id", article_id)))
        member = state.members.get(article_id)
        topic = state.topic_of(member)
        if member and member.url_hash:
            turn.commit(changes.Ban(member.url_hash))
        if member and topic:
            lifecycle.remove(turn, member, topic, "takedown")
        else:
            turn.emit(events.ArticleRemoved, {"article_id": article_id, "cause": "takedown"})
            # An article that has been forgotten may still lend a topic its headline.
            for headed in state.topics.values():
                if headed.headline_from == article_id:
                    labels.relabel(turn, headed)


def _live_topic(turn: Turn, topic_id: str) -> Topic:
    topic = turn.state.topics.get(topic_id)
    if topic is None or topic.slot is None:
        raise _RefusedError(f"topic {topic_id} is not live")
    return topic


def _member(turn: Turn, article_id: str) -> Member:
    member = turn.state.members.get(article_id)
    if member is None or member.topic_id is None:
        raise _RefusedError(f"article {article_id} is in no topic, or has been forgotten")
    return member


def _check_pair(source: Topic, into: Topic) -> None:
    if source is into:
        raise _RefusedError(f"topic {into.id} is both the source and the destination")
    if source.lang != into.lang:
        raise _RefusedError(f"the topics are in different languages, {source.lang} and {into.lang}")
