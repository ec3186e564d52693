"""The bodies of the `tagger` commands. Each returns its exit status."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec
from rich.progress import Progress
from xxhash import xxh3_128_hexdigest

from tdtstream.cli.commands.tagger.examples import ArticleReader
from tdtstream.cli.inputs import total_bytes
from tdtstream.cli.output import check_destination, progress_bar, write
from tdtstream.cli.terminal import escape_controls
from tdtstream.records.analysed import Analysed, Tagging
from tdtstream.records.events import ArticleTagged, encode_lines
from tdtstream.settings import Settings
from tdtstream.tagging import Model, Quality, train

_ID_LENGTH = 24
_EPOCH = datetime.fromtimestamp(0, UTC)


def train_model(files: Sequence[str], output: Path, settings: Settings, as_json: bool) -> int:
    check_destination(output, files)
    with progress_bar() as bar:
        reader = _reader(files, settings, bar)
        examples = reader.examples("train")
        task = bar.add_task("Training", total=1)
        model = train(
            examples,
            settings,
            lambda lang, done: bar.update(task, description=f"Training {lang}", completed=done),
        )
    model.save(output)
    descriptions = [tagger.description for tagger in model.taggers.values()]
    if as_json:
        expected = {each.lang: _figures(each.expected) for each in descriptions}
        write(msgspec.json.encode({"model": model.name, "expected": expected}) + b"\n")
    else:
        for each in descriptions:
            heading = f"{each.lang}: learnt from {each.articles:,} articles. On those held out:"
            write(f"{heading}\n{_table(each.expected)}\n".encode())
    print(f"Wrote model {model.name} to {output}", file=sys.stderr)
    return int(reader.rejected > 0)


def print_tags(path: Path, files: Sequence[str], settings: Settings) -> int:
    model = Model.load(path)
    latest: dict[str, ArticleTagged] = {}
    # On one screen, a bar would draw over the events.
    with progress_bar(hidden=sys.stdout.isatty()) as bar:
        reader = _reader(files, settings, bar)
        for articles in reader.articles():
            events = []
            taggings = model.tag([article.text for article in articles])
            for article, tagging in zip(articles, taggings, strict=True):
                latest[article.stream] = _next_event(latest.get(article.stream), article, tagging)
                events.append(latest[article.stream])
            write(encode_lines(events))
    return int(reader.rejected > 0)


def evaluate_model(path: Path, files: Sequence[str], settings: Settings, as_json: bool) -> int:
    model = Model.load(path)
    with progress_bar() as bar:
        reader = _reader(files, settings, bar)
        examples = reader.examples("test")
    taggings = model.tag([example.text for example in examples])
    if unserved := sum(tagging.model is None for tagging in taggings):
        print(f"{unserved:,} articles are in a language that the model lacks", file=sys.stderr)
    quality = Quality.of(
        (example.tags, [tag.tag for tag in tagging.tags])
        for example, tagging in zip(examples, taggings, strict=True)
    )
    write(msgspec.json.encode(_figures(quality)) + b"\n" if as_json else _table(quality).encode())
    return int(reader.rejected > 0)


def _reader(files: Sequence[str], settings: Settings, bar: Progress) -> ArticleReader:
    task = bar.add_task("Reading", total=total_bytes(files))
    return ArticleReader(files, settings, partial(bar.advance, task))


def _next_event(last: ArticleTagged | None, article: Analysed, tagging: Tagging) -> ArticleTagged:
    # Each id depends on the one before, so an article that is sent twice gets two.
    cause = (last and last.id, article.stream, article.id, article.fingerprint, tagging.model)
    published = datetime.fromtimestamp(article.published_at or 0, UTC)
    return ArticleTagged(
        id=xxh3_128_hexdigest(repr(cause).encode())[:_ID_LENGTH],
        stream=article.stream,
        seq=last.seq + 1 if last else 1,
        time=max(last.time if last else _EPOCH, published),
        article_id=article.id,
        tags=tagging.tags,
        keywords=tagging.keywords,
        model=tagging.model,
    )


def _figures(quality: Quality) -> dict[str, object]:
    return {
        "articles": quality.articles,
        "article_f1": quality.article_f1,
        "micro_f1": quality.micro_f1,
        "macro_f1": quality.macro_f1,
        "tags": [
            msgspec.structs.asdict(tag)
            | {"precision": tag.precision, "recall": tag.recall, "f1": tag.f1}
            for tag in quality.tags
        ],
    }


def _table(quality: Quality) -> str:
    lines = [
        f"{quality.articles:,} articles: per-article F1 {quality.article_f1:.4f}, "
        f"micro-F1 {quality.micro_f1:.4f}, macro-F1 {quality.macro_f1:.4f}",
        "   true   given  precision  recall     F1  tag",
    ]
    lines += [
        f"{tag.true:7} {tag.given:7} {tag.precision:10.3f} {tag.recall:7.3f} {tag.f1:6.3f}  "
        + escape_controls(tag.tag)
        for tag in quality.tags
    ]
    return "\n".join(lines) + "\n"
