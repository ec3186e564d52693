"""The articles' text that corrections need, which events do not carry."""

from collections.abc import Mapping, Sequence
from typing import Any

from tdtstream.cli.inputs import read_records
from tdtstream.errors import RejectedError, TdtstreamError
from tdtstream.settings import Settings
from tdtstream.steps.parsing import Parser


def read_examples(file: str, settings: Settings) -> list[dict[str, str | None]]:
    parser = Parser(settings.input)
    examples = []
    for located in read_records([file], settings):
        try:
            article = parser.parse(located.record)
        except RejectedError as error:
            raise TdtstreamError(f"{located.where}: {error}") from error
        examples.append({"title": article.title, "text": article.text, "lang": article.lang})
    return examples


def retagged_articles(
    corrections: Sequence[Mapping[str, Any]], files: Sequence[str], settings: Settings
) -> list[dict[str, Any]]:
    """The latest version of each corrected article, in its own shape, with the corrected tags."""
    tags = {(each["stream"], each["article_id"]): each["tags"] for each in corrections}
    parser, paths = Parser(settings.input), settings.input.fields
    found = {}
    for located in read_records(files, settings):
        try:
            article = parser.parse(located.record)
        except RejectedError:
            continue  # It never became an article, so nobody retagged it.
        name = article.stream, article.id
        if name in tags and not article.deleted:
            fields = parser.read_fields(located.record)
            found[name] = fields | {paths.id: article.id, paths.tags: tags[name]}
    return list(found.values())
