"""The bodies of the `tagger` commands. Each returns its exit status."""

import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from rich.progress import Progress
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from tdtstream.cli.commands.tagger import report
from tdtstream.cli.commands.tagger.examples import ArticleReader
from tdtstream.cli.inputs import total_bytes
from tdtstream.cli.output import check_destination, progress_bar, write
from tdtstream.records.analysed import Tagging
from tdtstream.records.articles import Article
from tdtstream.records.events import ArticleTagged, encode_lines
from tdtstream.settings import Settings
from tdtstream.tagging import Model, read_names, train
from tdtstream.tagging.bootstrapping import Guesser

_ID_LENGTH = 24
_EPOCH = datetime.fromtimestamp(0, UTC)


def train_model(
    files: Sequence[str], output: Path, names: str | None, settings: Settings, as_json: bool
) -> int:
    check_destination(output, files if names is None else [*files, names])
    listed = () if names is None else read_names(names, settings.input.encoding)
    guesser = Guesser(listed, settings) if listed else None
    with progress_bar() as bar:
        reader = _reader(files, settings, bar)
        examples = reader.examples("train", listed)
        task = bar.add_task("Training", total=1)

        def show(stage: str, lang: str, done: float) -> None:
            bar.update(task, description=f"{stage} {lang}", completed=done)

        if guesser:
            examples = guesser.complete(examples, partial(show, "Encoding"))
        model = train(examples, settings, partial(show, "Training"), listed)
    model.save(output)
    write(report.on_training(model, examples, as_json))
    print(f"Wrote model {model.name} to {output}", file=sys.stderr)
    return reader.rejections.exit_status


def print_tags(path: Path, files: Sequence[str], settings: Settings) -> int:
    model = Model.load(path)
    latest: dict[str, ArticleTagged] = {}
    # On one screen, a bar would draw over the events.
    with progress_bar(hidden=sys.stdout.isatty()) as bar:
        reader = _reader(files, settings, bar)
        for articles in reader.articles():
            events = []
            taggings = model.tag([text for _, text in articles])
            for (article, _), tagging in zip(articles, taggings, strict=True):
                latest[article.stream] = _next_event(latest.get(article.stream), article, tagging)
                events.append(latest[article.stream])
            write(encode_lines(events))
    return reader.rejections.exit_status


def evaluate_model(path: Path, files: Sequence[str], settings: Settings, as_json: bool) -> int:
    model = Model.load(path)
    with progress_bar() as bar:
        reader = _reader(files, settings, bar)
        examples = reader.examples("test")
    write(report.on_quality(model.judge(examples), as_json))
    return reader.rejections.exit_status


def _reader(files: Sequence[str], settings: Settings, bar: Progress) -> ArticleReader:
    task = bar.add_task("Reading", total=total_bytes(files))
    return ArticleReader(files, settings, partial(bar.advance, task))


def _next_event(last: ArticleTagged | None, article: Article, tagging: Tagging) -> ArticleTagged:
    fingerprint = xxh3_64_intdigest(f"{article.title}\0{article.text}".encode())
    # Each id depends on the one before, so an article that is sent twice gets two.
    cause = (last and last.id, article.stream, article.id, fingerprint, tagging.model)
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
