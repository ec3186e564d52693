"""The models that a running worker tags with, kept in step with their files."""

import logging
from collections.abc import Sequence
from pathlib import Path

from tdtstream.errors import TdtstreamError
from tdtstream.records.analysed import Tagging, Text
from tdtstream.settings.tagger import TaggerSettings
from tdtstream.tagging.model import Model, tag_by_language

log = logging.getLogger(__name__)


class Taggers:
    """Tags each article with the model for its language. One instance per thread.

    A model that is bad at the start raises a `TdtstreamError`. One that is replaced later is used
    from the next batch on, unless it is bad: then the previous one stays.
    """

    def __init__(self, settings: TaggerSettings) -> None:
        paths = (settings.model, *settings.extra_models)
        self._files = [_WatchedModel(path) for path in paths if path]

    def tag(self, texts: Sequence[Text]) -> list[Tagging]:
        models = [file.current() for file in reversed(self._files)]
        return tag_by_language({lang: model for model in models for lang in model.taggers}, texts)

    def names(self) -> list[str]:
        return [name for file in self._files for name in file.current().tag_names()]


class _WatchedModel:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp = _stamp(path)
        self._model = Model.load(path)
        # Compiles or loads the kernels, so that a worker is not ready until it can tag at speed.
        for tagger in self._model.taggers.values():
            tagger.tag([], self._model.name)

    def current(self) -> Model:
        # The stamp is taken before reading. If the file was only half written, its stamp then
        # changes again, and it is read again.
        if (stamp := _stamp(self._path)) != self._stamp:
            self._stamp = stamp
            try:
                self._model = Model.load(self._path)
            except TdtstreamError as error:
                log.warning("still tagging with model %s: %s", self._model.name, error)
            else:
                log.info("tagging with model %s from %s", self._model.name, self._path)
        return self._model


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
