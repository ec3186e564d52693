"""What `tagger train` and `tagger eval` print."""

from collections import Counter
from collections.abc import Sequence

import msgspec

from tdtstream.cli.terminal import escape_controls
from tdtstream.tagging import Example, Model, Quality
from tdtstream.tagging.tagger import Description

_UNCHECKED = (
    "No figure has been checked against true tags. "
    "To measure the model, tag some other articles and run `tdtstream tagger eval`."
)
_TITLE_LENGTH = 60


def on_training(model: Model, examples: Sequence[Example], as_json: bool) -> bytes:
    """A model that learnt from guesses gets no F1, since that only shows agreement with them."""
    descriptions = [tagger.description for tagger in model.taggers.values()]
    if as_json:
        expected = {each.lang: _figures(each.expected) for each in descriptions if not each.guessed}
        guessed = {each.lang: _counts(each, examples) for each in descriptions if each.guessed}
        more = {"guessed": guessed, "note": _UNCHECKED} if guessed else {}
        return msgspec.json.encode({"model": model.name, "expected": expected, **more}) + b"\n"
    return "".join(
        _guesses(each, examples)
        if each.guessed
        else f"{each.lang}: learnt from {each.articles:,} articles. On those held out:\n"
        f"{_table(each.expected)}\n"
        for each in descriptions
    ).encode()


def on_quality(quality: Quality, as_json: bool) -> bytes:
    return msgspec.json.encode(_figures(quality)) + b"\n" if as_json else _table(quality).encode()


def _commonest(about: Description, examples: Sequence[Example]) -> list[tuple[str, int]]:
    own = (each for each in examples if each.text.lang == about.lang)
    return Counter(tag for each in own for tag in set(each.tags)).most_common()


def _counts(about: Description, examples: Sequence[Example]) -> dict[str, object]:
    tags = [
        {"tag": tag, "code": about.codes.get(tag), "articles": count}
        for tag, count in _commonest(about, examples)
    ]
    return {"articles": about.articles, "tagged": about.articles - about.guessed, "tags": tags}


def _guesses(about: Description, examples: Sequence[Example]) -> str:
    """An example of each tag lets a person see whether its name was understood."""
    shown = {
        each.tags[0]: each.opening[:_TITLE_LENGTH]
        for each in examples
        if each.guessed and len(each.tags) == 1 and each.text.lang == about.lang
    }
    labels = {tag: f"{about.codes.get(tag, '')} {tag}".lstrip() for tag in about.tags}
    width = max(map(len, labels.values()))
    lines = [
        f"{about.lang}: learnt from {about.articles:,} articles, "
        f"of which {about.guessed:,} have guessed tags.",
        _UNCHECKED,
        f"articles  {'tag':{width}}  latest guess",
        *(
            f"{count:8}  {labels[tag]:{width}}  {shown.get(tag, '')}".rstrip()
            for tag, count in _commonest(about, examples)
        ),
    ]
    return "\n".join(map(escape_controls, lines)) + "\n\n"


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
