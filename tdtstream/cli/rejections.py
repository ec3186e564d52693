"""Reporting the bad records of a command that goes on past them."""

from collections.abc import Callable, Mapping

from tdtstream.cli.terminal import print_error, say
from tdtstream.records.articles import RecordBatch, Rejection
from tdtstream.steps.rejections import RejectionWindow


class Rejections:
    """Gives `show` a line for each, with its place and its fault."""

    def __init__(self, show: Callable[[str], object] = print_error) -> None:
        self.count = 0
        self._show = show
        self._window = RejectionWindow()

    def add(self, batch: RecordBatch, rejected: Mapping[int, Rejection]) -> None:
        """`rejected` goes by each record's index in the batch."""
        for index in range(len(batch.records)):
            self._window.add(rejection := rejected.get(index))
            if rejection:
                self.count += 1
                self._show(f"{batch.where(index)}: {rejection.message}")

    def advise(self, show: Callable[[str], object] = say) -> bool:
        """If most were rejected, a setting is probably wrong, so say which, and return True."""
        if self._window.mostly_rejected:
            show(self._window.advice())
        return self._window.mostly_rejected

    @property
    def are_alarming(self) -> bool:
        """Whether so many were rejected that advice should not wait for the end."""
        return self._window.alarmed

    @property
    def exit_status(self) -> int:
        return int(self.count > 0)
