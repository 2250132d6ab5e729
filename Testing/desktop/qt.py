"""Stands in for Slicer's `qt` module."""

import functools

from PySide6 import QtCore, QtGui, QtWidgets

from Testing.desktop import dialogs, signals
from Testing.desktop.pythonqt import WrappedClass

# The owner of single shots, so that those left over by one test can be dropped before the next.
_pending = QtCore.QObject()


def _single_shot(milliseconds, slot):
    timer = QtCore.QTimer(_pending, singleShot=True)
    timer.timeout.connect(lambda: signals.call_slot(slot, ()))
    timer.timeout.connect(timer.deleteLater)
    timer.start(milliseconds)


def _drop_single_shots():
    for timer in _pending.children():
        timer.stop()
        timer.deleteLater()


def _shortcut(*arguments):
    match arguments:
        case [QtWidgets.QWidget()] | [QtGui.QKeySequence(), QtWidgets.QWidget()]:
            return QtGui.QShortcut(*arguments)
    raise ValueError("QShortcut takes a parent widget, or a QKeySequence and a parent widget")


def _open_url(url):
    if not isinstance(url, QtCore.QUrl):
        raise ValueError(f"openUrl takes a QUrl, not {url!r}")
    dialogs.opened_urls.append(url.toString())
    return True


QDesktopServices = WrappedClass(QtGui.QDesktopServices, openUrl=_open_url)
QFileDialog = WrappedClass(QtWidgets.QFileDialog, getExistingDirectory=dialogs.choose_folder)
QShortcut = WrappedClass(QtGui.QShortcut, _shortcut)
QTimer = WrappedClass(QtCore.QTimer, singleShot=_single_shot)


@functools.cache
def __getattr__(name):
    if name.startswith("Q") and name not in ("QProcess", "QThread"):
        for module in (QtCore, QtGui, QtWidgets):
            if hasattr(module, name):
                return WrappedClass(getattr(module, name))
    raise AttributeError(f"module 'qt' has no attribute '{name}'")
