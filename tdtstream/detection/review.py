"""Re-estimation: earlier decisions are looked at again, now that more is known."""

from tdtstream.detection import lifecycle
from tdtstream.detection.engine import Reading
from tdtstream.detection.state import changes
from tdtstream.detection.state.language import Language
from tdtstream.detection.state.model import Member, Topic
from tdtstream.detection.turn import Turn

#: Under the paper's measures every report is scored once more, this many reports later.
LAG = 40
#: A topic is tested for a split from this size, and whenever it has grown by this factor.
SPLIT_SIZE, SPLIT_GROWTH = 6, 1.3
#: Past this size a topic is left whole: the test would stall the stream.
MAX_SPLIT_SIZE = 2000


def after_report(turn: Turn, reading: Reading, serial: int, topic: Topic) -> None:
    """Do the bounded share of re-estimation that falls to a new report, now in `topic`."""
    language = turn.state.languages[topic.lang]
    if turn.policy.as_in_paper:
        if earlier := language.reports.get(serial - LAG):
            _score_again(turn, language, earlier)
        return
    if len(reading.fits) > 1:
        topic = _merge_runner_up(turn, language, serial, topic, reading.fits[1:])
    if topic.size >= SPLIT_SIZE and topic.size >= SPLIT_GROWTH * topic.tested_size:
        _split_if_two_stories(turn, language, topic)


def _merge_runner_up(
    turn: Turn, language: Language, serial: int, topic: Topic, runners_up: list[int]
) -> Topic:
    """A report that fits two topics may show that they are one. Returns the survivor."""
    for slot in runners_up:
        pair = [topic, language.topics[slot]]
        lesser, greater = sorted(pair, key=lambda each: (not each.absorbable, each.size))
        if (
            lesser.absorbable
            and not greater.shaped_by_hand
            and language.engine.is_one_story(serial, slot, turn.policy.scoring.spans_events)
        ):
            lifecycle.merge(turn, lesser, greater, "re-estimation")
            return greater
    return topic


def _split_if_two_stories(turn: Turn, language: Language, topic: Topic) -> None:
    left_whole = turn.policy.scoring.spans_events or topic.permanent or topic.shaped_by_hand
    if left_whole or topic.size > MAX_SPLIT_SIZE:
        return
    members = map(turn.state.members.__getitem__, topic.articles)
    serials = [member.serial for member in members if member.serial is not None]
    if leaving := language.engine.breakaway(topic.live_slot, serials):
        lifecycle.split(turn, [language.reports[i] for i in leaving], topic, "re-estimation")
    turn.commit(changes.Tested(topic.id))


def _score_again(turn: Turn, language: Language, member: Member) -> None:
    topic = turn.state.topic_of(member)
    if topic is None or member.serial is None or member.placed_by_hand:
        return
    alone = topic.size == 1 + len(member.reprints or ())
    if alone and not topic.absorbable:
        return
    matches = language.engine.search_again(member.serial, turn.policy.scoring)
    if (
        matches
        and matches[0].slot != topic.slot
        and matches[0].score > turn.policy.scoring.threshold
    ):
        into = language.topics[matches[0].slot]
        if alone:
            lifecycle.merge(turn, topic, into, "re-estimation")
        else:
            lifecycle.move(turn, [member], topic, into, "re-estimation")
