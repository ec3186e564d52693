"""Notices when most records are being rejected, which means a wrong setting and not bad luck."""

from collections import Counter, deque

from tdtstream.records.articles import Rejection
from tdtstream.steps.parsing.key_names import guess_key

_WINDOW = 200
#: Fewer rejections than this can be one producer's hiccup.
_ALARM = 100
_KEYS_SHOWN = 20
_IN_THE_SETTINGS = (
    "`input.fields.title: {title}` and `input.fields.text: {text}` in the settings, or with "
    "TDTSTREAM_INPUT__FIELDS__TITLE and TDTSTREAM_INPUT__FIELDS__TEXT"
)


class RejectionWindow:
    """The outcomes of the latest 200 records of one input."""

    def __init__(self) -> None:
        self._outcomes: deque[Rejection | None] = deque(maxlen=_WINDOW)
        self._rejected = 0

    def add(self, rejection: Rejection | None) -> None:
        """Note one record's outcome: ``None`` if it was accepted."""
        if len(self._outcomes) == _WINDOW and self._outcomes[0] is not None:
            self._rejected -= 1
        self._outcomes.append(rejection)
        self._rejected += rejection is not None

    def clear(self) -> None:
        self._outcomes.clear()
        self._rejected = 0

    @property
    def mostly_rejected(self) -> bool:
        """Whether most were rejected, however few there have been."""
        return 2 * self._rejected > len(self._outcomes)

    @property
    def alarmed(self) -> bool:
        """Whether more than 100 were rejected, which is most of even a full window."""
        return self._rejected > _ALARM

    def advice(self, how_to_map: str = _IN_THE_SETTINGS) -> str:
        """One line on what is wrong and how to mend it. There must have been a rejection."""
        rejections = [outcome for outcome in self._outcomes if outcome is not None]
        cause = Counter(each.cause for each in rejections).most_common(1)[0][0]
        typical = [each for each in rejections if each.cause == cause]
        summary = (
            f"{len(rejections)} of the last {len(self._outcomes)} records were rejected, "
            f"mostly because {typical[-1].message}."
        )
        counts = Counter(key for each in typical for key in each.keys)
        keys = [key for key, _ in counts.most_common()]
        if not keys:
            return summary
        guesses = {field: guess_key(field, keys) or "KEY" for field in ("title", "text")}
        return (
            f"{summary} They have the keys {', '.join(map(repr, keys[:_KEYS_SHOWN]))}. "
            f"Map them with {how_to_map.format(**guesses)}."
        )
