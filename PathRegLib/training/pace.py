"""How long training still takes."""

import time

_SETTLING_SECONDS = 5


class Pace:
    """Measured from the first question on, since a resumed run starts part of the way."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def time_left(self, fraction: float) -> str:
        """Such as ", 12 min left"; empty until it is known."""
        now = time.monotonic()
        since, start = self._first = self._first or (now, fraction)
        if now - since < _SETTLING_SECONDS or fraction <= start:
            return ""
        return f", {duration_text((now - since) * (1 - fraction) / (fraction - start))} left"


def duration_text(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
