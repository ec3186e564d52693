"""Checks that a deployment lost nothing and repeated nothing."""

import json
from collections import Counter

from tdtstream.kafka.stage import dead_letters
from tdtstream.kafka.tools.exporting import export_state
from tdtstream.records.topics import encode
from tools.rig.deployment import Event, Rig, is_outcome

_ORIGIN = (dead_letters.PARTITION, dead_letters.OFFSET, dead_letters.TIMESTAMP)
_MOST_LISTED = 5


async def audit(rig: Rig, expected: list[Event] | None = None) -> list[str]:
    """What is wrong with the output of a drained deployment.

    The `expected` events are by default those of `replay` on its input. An input of several
    partitions has no fixed order, so then only the articles that they are about must agree.
    """
    inputs = [*rig.deleted_input, *await rig.read(rig.names.articles)]
    letters = await rig.read(rig.names.dead_letters)
    events, expected = await rig.events(), expected or await rig.replay_input()
    faults = []

    if repeats := len(events) - len({event["id"] for event in events}):
        faults.append(f"{repeats} events are repeated")
    counts: Counter[str] = Counter()
    for event in events:
        counts[event["stream"]] += 1
        if event["seq"] != counts[event["stream"]]:
            faults.append(f"event {counts[event['stream']]} has seq {event['seq']}")
            break
    homes = {(record.key, record.partition) for record in await rig.read(rig.names.events)}
    if len(homes) > len(counts):
        faults.append("a stream's events are in several partitions")
    origins = [tuple(dict(letter.headers)[name] for name in _ORIGIN) for letter in letters]
    if repeats := len(origins) - len(set(origins)):
        faults.append(f"{repeats} dead letters are repeated")
    outcomes = len(letters) + sum(map(is_outcome, events))
    if outcomes != len(inputs):
        faults.append(f"{len(inputs)} records have {outcomes} outcomes")

    faults += await audit_records(rig)

    if not rig.is_ordered:
        have, want = _articles(events), _articles(expected)
        if have != want:
            faults.append(f"outcomes are missing for {want - have}, and extra for {have - want}")
        return faults

    # The order of streams among each other is not promised.
    events, expected = (sorted(each, key=lambda e: e["stream"]) for each in (events, expected))
    if events != expected:
        pairs = zip([*events, None], [*expected, None], strict=False)
        got, wanted = next(pair for pair in pairs if pair[0] != pair[1])
        faults.append(f"events differ from an undisturbed run's: {got} in place of {wanted}")
    return faults


async def audit_records(rig: Rig) -> list[str]:
    """Where ``NAME.topics`` differs from the records of the state in Kafka."""
    detector = (await export_state(rig.settings)).detector
    wanted = {record.key: json.loads(encode(record)) for record in detector.records()}
    published = await rig.records()
    return [
        f"the record {key} is {published.get(key)} in place of {wanted.get(key)}"
        for key in sorted(wanted.keys() | published)
        if wanted.get(key) != published.get(key)
    ][:_MOST_LISTED]


def _articles(events: list[Event]) -> Counter[str]:
    return Counter(event["article_id"] for event in events if is_outcome(event))
