"""Format 1's keyword follows become watches. Their topics stay, with the articles that they had."""

from tdtstream.detection.ledger.watches import Unwatch, Watch
from tdtstream.detection.state import CommonState
from tdtstream.detection.storage.format1 import definition as v1
from tdtstream.watching import follows


def convert(common: CommonState, stream: str, topic: v1.Topic) -> None:
    if topic.required_terms:
        words = [*topic.keywords, *topic.headline.split()]
        query = follows.query_for(topic.required_terms, words, topic.lang, stream)
        _watch(common, stream, topic.headline, query, topic.id)


def keep_up(common: CommonState, stream: str, change: v1.AnyChange) -> None:
    """Do to a watch what the journal does to the follow that it stands for."""
    if isinstance(change, v1.Open):
        convert(common, stream, change.topic)
    elif isinstance(change, v1.Shut | v1.Label):
        for watch in common.watches.by_name.values():
            if watch.former_topic == change.topic_id:
                common.apply(Unwatch(watch.name))
                if isinstance(change, v1.Label):
                    _watch(common, stream, change.headline, watch.query, change.topic_id)
                return


def _watch(common: CommonState, stream: str, headline: str, query: str, topic_id: str) -> None:
    common.apply(Watch(follows.name_for(headline, stream, common.watches.by_name), query, topic_id))
