"""Work that must wait for Slicer's main window."""

from collections.abc import Callable

import slicer


def when_started(action: Callable[[], None]) -> None:
    """A module that is dragged onto a running Slicer never hears `startupCompleted()`."""
    if slicer.util.mainWindow() and slicer.util.mainWindow().visible:
        action()
    else:
        slicer.app.connect("startupCompleted()", action)
