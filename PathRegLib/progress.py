"""Progress reports and cancelling for long jobs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from PathRegLib.errors import Cancelled

ProgressCallback = Callable[[float, str], None]
CancelCheck = Callable[[], bool]


@dataclass(frozen=True)
class Progress:
    """One stretch of a job's progress bar. Every report is also a chance to cancel."""

    callback: ProgressCallback | None = None
    cancel: CancelCheck | None = None
    start: float = 0.0
    end: float = 1.0

    def report(self, fraction: float, message: str) -> None:
        if self.cancel is not None and self.cancel():
            raise Cancelled("The job was cancelled.")
        if self.callback is not None:
            self.callback(self._overall(fraction), message)

    def part(self, start: float, end: float) -> "Progress":
        return replace(self, start=self._overall(start), end=self._overall(end))

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress()
