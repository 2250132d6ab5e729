"""Desktop Slicer without the desktop: Slicer's real libraries, and stand-ins for the parts that need its Qt.

    from Testing.desktop import start

    desktop = start()
    widget = desktop.load_module("PathReg")

A stand-in offers no more than the original, so that a call that fails in Slicer fails here.
"""

import atexit
import functools
import shutil
import sys
import tempfile
from pathlib import Path

from PySide6 import QtWidgets

from Testing.desktop import faults
from Testing.desktop.desktop import Desktop

MODULE_FOLDER = Path(__file__).parents[2] / "PathReg"


@functools.cache
def start():
    """Start the one application of this process. From then on `import qt`, `import ctk` and the like work."""
    QtWidgets.QApplication(["Slicer", "-platform", "offscreen", "-style", "fusion"])
    faults.watch_observers()
    sys.path.append(str(MODULE_FOLDER))
    folder = tempfile.mkdtemp(prefix="slicer temporary ")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Desktop(folder)
