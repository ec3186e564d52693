"""The fold of events behind `detect`, `replay --articles` and `eval`."""

import json

import pytest

from tdtstream.records import events
from tdtstream.records.membership import Membership
from tdtstream.records.topics import TopicRecord
from tests.detection.newsroom import Newsroom
from tests.detection.support import Desk


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_the_detector_through_edits_commands_and_undos(seed):
    desk, membership = Desk(), Membership()
    newsroom = Newsroom(desk, seed)
    for _ in range(400):
        newsroom.step()
    for event in desk.events:
        membership.take(events.decode(json.dumps(event)))

    assert desk.of_type("topic.merged")
    for key, member in membership.articles.items():
        assert member.topic_id == desk.detector.topic_of(*key)
    for record in desk.detector.records():
        if isinstance(record, TopicRecord):
            assert membership.parents[record.topic_id] == record.parent_id
            assert membership.size(record.topic_id) == record.size
