"""Tries what the daemon will do at its start, and says what to fix."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from aiokafka.admin import AIOKafkaAdminClient

from tdtstream.encoder import load_encoder
from tdtstream.errors import TdtstreamError
from tdtstream.kafka.client.admin import TopicFacts, describe_topics, find_partitions
from tdtstream.kafka.client.connections import closing, start_admin
from tdtstream.kafka.client.reader import read_records, to_input_record
from tdtstream.kafka.deployment.charter import draft_charter
from tdtstream.kafka.deployment.creating import create_topic
from tdtstream.kafka.deployment.topics import (
    Names,
    find_faults,
    find_shortage,
    partitions_for,
    plan_topics,
)
from tdtstream.kafka.tools.requests import find_missing_requests, rehearse
from tdtstream.kafka.tools.rights import find_missing_rights
from tdtstream.records.analysed import Analysed
from tdtstream.records.articles import InputRecord, Rejection
from tdtstream.settings import Settings
from tdtstream.settings.encoder import EncoderSettings
from tdtstream.sources.registry import RegistryDecoder
from tdtstream.steps.analyser import Analyser
from tdtstream.steps.rejections import RejectionWindow

_SAMPLE_RECORDS = 200
#: An edit keeps at least this part of the shorter version's terms.
_RELATED_SHARE = 0.25


class Verdict(StrEnum):
    OK = "ok"
    WARN = "warn"
    FAIL = "FAIL"


class Finding(NamedTuple):
    verdict: Verdict
    subject: str
    message: str


async def check_deployment(settings: Settings) -> AsyncIterator[Finding]:
    kafka = settings.kafka
    yield Finding(Verdict.OK, "settings", f"deployment {settings.name}, input {kafka.input_topic}")
    analyser = None
    encoder = _check_encoder(settings.encoder)
    if encoder.verdict is Verdict.FAIL:
        # The other checks go on without it.
        settings = settings.model_copy(update={"encoder": EncoderSettings()})
    try:
        analyser = Analyser(settings)
    except TdtstreamError as error:
        yield Finding(Verdict.FAIL, "model", str(error))
    else:
        model = settings.tagger.model
        yield Finding(Verdict.OK, "model", f"{model} loads" if model else "none: no tags are given")
    yield encoder

    subject = "broker"
    try:
        async with closing(await start_admin(kafka)) as admin:
            yield Finding(Verdict.OK, subject, f"{kafka.bootstrap_servers} answers")
            if lacking := await find_missing_requests(admin, kafka):
                raise TdtstreamError(f"it lacks requests that `run` needs: {', '.join(lacking)}")
            subject = "topics"
            found = await describe_topics(admin, kafka, plan_topics(Names(settings)))
            async for finding in _check_topics(admin, settings, found):
                yield finding
            subject = "rights"
            async for finding in _check_use(admin, settings, found):
                yield finding
        subject = "input"
        if analyser:
            records = await _read_sample(settings) if kafka.input_topic in found else []
            records = RegistryDecoder(settings.input).decode(records)
            for finding in _check_sample(analyser, records):
                yield finding
    except TdtstreamError as error:
        yield Finding(Verdict.FAIL, subject, str(error))


def _check_encoder(settings: EncoderSettings) -> Finding:
    if not settings.model:
        return Finding(Verdict.OK, "encoder", "none: only records' own vectors join languages")
    try:
        load_encoder(settings).start()
    except TdtstreamError as error:
        return Finding(Verdict.FAIL, "encoder", str(error))
    return Finding(Verdict.OK, "encoder", f"{settings.model} loads")


async def _check_topics(
    admin: AIOKafkaAdminClient, settings: Settings, found: Mapping[str, TopicFacts]
) -> AsyncIterator[Finding]:
    kafka, names = settings.kafka, Names(settings)
    plans = plan_topics(names)
    faults, creatable = find_faults(names, found), []
    detectors = partitions_for(names.topics, names, found) or kafka.partitions
    if shortage := find_shortage(names, found, detectors):
        faults.append(shortage)
    for name in (name for name in plans if name not in found):
        partitions = partitions_for(name, names, found) or kafka.partitions
        try:
            await create_topic(admin, kafka, name, plans[name], partitions, dry_run=True)
            creatable.append(name)
        except TdtstreamError as error:
            faults.append(str(error))
    for fault in faults:
        yield Finding(Verdict.FAIL, "topics", fault)
    if not faults:
        to_come = f"; the daemon will create {', '.join(creatable)}" if creatable else ""
        yield Finding(Verdict.OK, "topics", f"{len(found)} of {len(plans)} exist{to_come}")
    most = max((facts.replicas for facts in found.values()), default=1)
    if most > 1 and (fragile := [name for name, facts in found.items() if facts.replicas == 1]):
        yield Finding(Verdict.WARN, "topics", f"only one broker holds {', '.join(fragile)}")
    if hidden := [
        name for name, facts in found.items() if plans[name].required and not facts.config
    ]:
        advice = (
            f"allow DescribeConfigs on {', '.join(hidden)}, so that unsafe settings are noticed"
        )
        yield Finding(Verdict.WARN, "topics", advice)


async def _check_use(
    admin: AIOKafkaAdminClient, settings: Settings, found: Mapping[str, TopicFacts]
) -> AsyncIterator[Finding]:
    """The rights, and then, if they allow it, what the daemon does with them."""
    kafka, names = settings.kafka, Names(settings)
    missing = await find_missing_rights(admin, kafka, names, found)
    for right in missing:
        # Without Delete, old snapshots pile up, but nothing is lost.
        verdict = Verdict.WARN if right.startswith("Delete") else Verdict.FAIL
        yield Finding(verdict, "rights", f"allow {right}")
    if not missing:
        yield Finding(Verdict.OK, "rights", "enough for the groups, transactions and those topics")
    if not all(right.startswith("Delete") for right in missing):
        return

    try:
        charter = await draft_charter(settings, found)
    except TdtstreamError as error:
        yield Finding(Verdict.FAIL, "name", str(error))
    else:
        for name, count in charter.spread.items():
            if name in found and count < found[name].partitions:
                advice = f"only the first {count} partition(s) of {name} are used, to keep order"
                yield Finding(Verdict.WARN, "topics", advice)
    try:
        await rehearse(admin, kafka, names, list(found))
    except TdtstreamError as error:
        yield Finding(Verdict.FAIL, "commits", str(error))
    else:
        skipped = "markers that Kafka 4.3 and 4.4 skip (KAFKA-20734) are written again"
        yield Finding(Verdict.OK, "commits", f"transactions work; {skipped}")


async def _read_sample(settings: Settings) -> list[InputRecord]:
    topic = settings.kafka.input_topic
    partitions = await find_partitions(settings.kafka, topic)
    # Ten offsets or more from each, since transaction markers take up some.
    starts = dict.fromkeys(partitions, -max(_SAMPLE_RECORDS // len(partitions), 10))
    batches = read_records(settings.kafka, topic, starts=starts)
    return [to_input_record(each) async for batch in batches for each in batch][-_SAMPLE_RECORDS:]


def _check_sample(analyser: Analyser, records: list[InputRecord]) -> Iterator[Finding]:
    if not records:
        yield Finding(Verdict.WARN, "input", "no records yet: try `tdtstream send FILE`")
        return
    results = analyser.analyse(records)
    articles = [result for result in results if isinstance(result, Analysed)]
    if len(articles) < len(results):
        window = RejectionWindow()
        for result in results:
            window.add(result if isinstance(result, Rejection) else None)
        verdict = Verdict.FAIL if window.mostly_rejected else Verdict.WARN
        yield Finding(verdict, "input", window.advice())
    else:
        yield Finding(Verdict.OK, "input", f"the latest {len(records)} records are articles")
    # Removals have neither words nor tags.
    articles = [article for article in articles if not article.deleted]
    for advice in _find_gaps(articles):
        yield Finding(Verdict.WARN, "input", advice)
    if reused := _find_reused_ids(articles):
        yield Finding(
            Verdict.WARN,
            "input",
            f"unrelated articles share ids, such as {reused[0]!r:.80}: set input.fields.id to a "
            "field that names one article, so that edits and removals are sure to find it",
        )


def _find_reused_ids(articles: list[Analysed]) -> list[str]:
    """The ids that come again with few of the same words, and not as an edit at one address."""
    latest: dict[tuple[str, str], Analysed] = {}
    reused = []
    for article in articles:
        earlier = latest.get((article.stream, article.id))
        latest[article.stream, article.id] = article
        if earlier and (article.id_is_borrowed or article.address != earlier.address):
            old, new = (set(memoryview(each.text.terms).cast("I")) for each in (earlier, article))
            if len(old & new) < _RELATED_SHARE * min(len(old), len(new)):
                reused.append(article.id)
    return reused


def _find_gaps(articles: list[Analysed]) -> Iterator[str]:
    """What most articles lack, which hints at a field that is not mapped."""
    lacking = {
        "a title: set input.fields.title": sum(not each.title for each in articles),
        "a body: set input.fields.text": sum(not each.text.sentence_ends for each in articles),
        "a source: set input.fields.source": sum(
            not (each.source or each.url) for each in articles
        ),
    }
    for advice, count in lacking.items():
        if 2 * count > len(articles):
            yield f"{count} of {len(articles)} articles lack {advice}, if they have one"
    untagged = Counter(
        each.text.lang for each in articles if each.tagging and not each.tagging.model
    )
    for lang, count in untagged.items():
        yield f"the tagger has no model for {lang!r}, the language of {count} articles"
