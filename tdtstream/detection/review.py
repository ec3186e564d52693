"""Re-estimation: an earlier article is scored again, now that more is known."""

from tdtstream.detection import lifecycle
from tdtstream.detection.choice import threshold
from tdtstream.detection.model import Member
from tdtstream.detection.turn import Turn

#: Each report is looked at once more, this many reports later.
LAG = 40
#: How much better another topic must fit. Consumers act on the first event, so moves are costly.
MARGIN = 1.2


def look_back(turn: Turn, latest: Member) -> None:
    """Review the report whose time has come with the arrival of `latest`."""
    home = turn.state.topic_of(latest)
    if latest.serial is None or home is None:
        return
    language = turn.state.languages[home.lang]
    member = language.reports.get(latest.serial - LAG)
    topic = turn.state.topic_of(member)
    if member is None or topic is None or member.placed_by_hand:
        return
    matches = language.engine.search_again(latest.serial - LAG, turn.settings.measure)
    if not matches or matches[0].slot == topic.slot:
        return
    own = next((match.score for match in matches if match.slot == topic.slot), 0.0)
    if matches[0].score <= MARGIN * max(own, threshold(turn.settings)):
        return
    into = language.topics[matches[0].slot]
    if topic.size > 1 + len(member.reprints or ()):
        lifecycle.move(turn, [member], topic, into, "re-estimation")
    elif not (topic.permanent or topic.shaped_by_hand or topic.headline_from is None):
        lifecycle.merge(turn, topic, into, "re-estimation")
