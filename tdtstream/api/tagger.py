"""Training a tagger, and tagging with it."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Self

from tqdm import tqdm

from tdtstream.api.inputs import Data, Input, report_rejections
from tdtstream.api.options import AnySettings, resolve_settings
from tdtstream.errors import RejectedError
from tdtstream.records.analysed import Tag
from tdtstream.settings import Settings
from tdtstream.steps.examples import ExampleCollector, TextReader
from tdtstream.tagging import Example, Model, Quality, TagName, check_names, read_names, train
from tdtstream.tagging.bootstrapping import Guesser

#: ``"iptc"``, a file's path, the names, or each name with its description.
Names = str | PathLike[str] | Iterable[str] | Mapping[str, str]


class Tagger:
    """A trained model. Make it with `train` or `load`. Its data is any that `detect` takes."""

    def __init__(self, model: Model, settings: AnySettings = None) -> None:
        self._model = model
        self._settings = resolve_settings(settings)
        self._reader = TextReader(self._settings)

    @classmethod
    def train(
        cls,
        data: Data,
        settings: AnySettings = None,
        *,
        names: Names | None = None,
        progress: bool = True,
    ) -> Self:
        """Learn from the `tags` of articles, or from `names` alone, which needs `encoder.model`."""
        settings = resolve_settings(settings)
        listed = () if names is None else _as_names(names, settings)
        guesser = Guesser(listed, settings) if listed else None
        examples = _examples(data, settings, "train", listed)
        with tqdm(total=100, bar_format="{l_bar}{bar}|", disable=not progress) as bar:

            def show(stage: str, done: float) -> None:
                bar.set_description(stage, refresh=False)
                bar.update(round(100 * done) - bar.n)

            if guesser:
                examples = guesser.complete(
                    examples, lambda lang, done: show(f"Encoding {lang}", done)
                )
            model = train(
                examples, settings, lambda lang, done: show(f"Training {lang}", done), listed
            )
        return cls(model, settings)

    @classmethod
    def load(cls, path: str | PathLike[str], settings: AnySettings = None) -> Self:
        return cls(Model.load(Path(path)), settings)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the file that `tagger.model` and `--tagger` take."""
        self._model.save(Path(path))

    @property
    def tags(self) -> list[str]:
        """All that it can give."""
        return self._model.tag_names()

    @property
    def expected(self) -> dict[str, Quality | None]:
        """For each language, the quality on held-out articles. ``None`` if tags were guessed."""
        about = [tagger.description for tagger in self._model.taggers.values()]
        return {each.lang: None if each.guessed else each.expected for each in about}

    def tag(self, data: Data) -> list[list[Tag]]:
        """The tags of each article in order, the most confident first. A bad one gets none."""
        tags: list[list[Tag]] = []
        rejected = []
        for batch in Input(data, self._settings.input).batches():
            texts = {}
            for index, record in enumerate(batch.records):
                try:
                    _, texts[index] = self._reader.read(record)
                except RejectedError as error:
                    rejected.append(f"{batch.where(index)}: {error}")
            found = dict(zip(texts, self._model.tag(list(texts.values())), strict=True))
            tags += [found[i].tags if i in found else [] for i in range(len(batch.records))]
        report_rejections(rejected, len(tags))
        return tags

    def evaluate(self, data: Data) -> Quality:
        """Compare its tags with the `tags` of the articles whose `split` is `test` or absent."""
        return self._model.judge(_examples(data, self._settings, "test"))

    def __fspath__(self) -> str:
        """The path of a copy that lasts as long as this object, for workers to load."""
        return str(self._copy)

    def __repr__(self) -> str:
        languages = ", ".join(self._model.taggers)
        return f"<Tagger {self._model.name}: {len(self.tags)} tags, for {languages}>"

    @cached_property
    def _copy(self) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="tdtstream-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self.save(folder / "model")
        return folder / "model"


def _as_names(names: Names, settings: Settings) -> tuple[TagName, ...]:
    if isinstance(names, str | PathLike):
        return read_names(str(names), settings.input.encoding)
    described = names if isinstance(names, Mapping) else dict.fromkeys(names, "")
    return check_names((TagName(str(k), v or "") for k, v in described.items()), "names")


def _examples(
    data: Data, settings: Settings, split: str, names: Iterable[TagName] = ()
) -> list[Example]:
    collector, rejected, total = ExampleCollector(settings, split, names), [], 0
    for batch in Input(data, settings.input).batches():
        total += len(batch.records)
        for index, record in enumerate(batch.records):
            try:
                collector.add(record, batch.origin)
            except RejectedError as error:
                rejected.append(f"{batch.where(index)}: {error}")
    report_rejections(rejected, total)
    return collector.finish()
