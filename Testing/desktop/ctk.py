"""Stands in for Slicer's `ctk` module."""

import enum

from PySide6 import QtCore, QtWidgets

from Testing.desktop.pythonqt import WrappedClass, stored_property

_UNLIMITED = 2**24 - 1


class _CollapsibleButton(QtWidgets.QAbstractButton):
    """A title bar above whatever its layout holds. Checked means open."""

    contentsCollapsed = QtCore.Signal(bool)
    _BAR_HEIGHT = 26

    def __init__(self, title="", parent=None):
        if not isinstance(title, str):
            title, parent = "", title
        super().__init__(parent)
        self.setText(title)
        self.setCheckable(True)
        self.setChecked(True)
        self.setContentsMargins(0, self._BAR_HEIGHT, 0, 0)
        self.toggled.connect(self._on_toggled)

    collapsed = QtCore.Property(bool, lambda self: not self.isChecked(), lambda self, on: self.setChecked(not on))

    def _on_toggled(self, is_open):
        self.setMaximumHeight(_UNLIMITED if is_open else self._BAR_HEIGHT)
        self.contentsCollapsed.emit(not is_open)

    def minimumSizeHint(self):
        return QtCore.QSize(0, self._BAR_HEIGHT)

    def paintEvent(self, event):
        bar = QtWidgets.QStyleOptionButton()
        bar.initFrom(self)
        bar.rect = QtCore.QRect(0, 0, self.width(), self._BAR_HEIGHT)
        arrow = (
            "\N{BLACK DOWN-POINTING SMALL TRIANGLE}" if self.isChecked() else "\N{BLACK RIGHT-POINTING SMALL TRIANGLE}"
        )
        flags = QtCore.Qt.AlignVCenter | QtCore.Qt.TextHideMnemonic
        with QtWidgets.QStylePainter(self) as painter:
            painter.drawControl(QtWidgets.QStyle.CE_PushButtonBevel, bar)
            painter.drawText(bar.rect.adjusted(8, 0, 0, 0), flags, f"{arrow} {self.text()}")


class _PathLineEdit(QtWidgets.QWidget):
    currentPathChanged = QtCore.Signal(str)

    class Filter(enum.IntFlag):
        Dirs = 0x01
        Files = 0x02
        Drives = 0x04
        Readable = 0x10
        Writable = 0x20

    Dirs, Files, Drives, Readable, Writable = Filter

    def __init__(self, parent=None):
        super().__init__(parent)
        self._filters = int(self.Dirs | self.Files | self.Drives | self.Readable)
        self._name_filters = []
        self._line = QtWidgets.QLineEdit()
        self._line.textChanged.connect(self.currentPathChanged)
        layout = QtWidgets.QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._line)
        layout.addWidget(QtWidgets.QToolButton(text="..."))

    def setCurrentPath(self, path):
        self._line.setText(path)

    currentPath = QtCore.Property(str, lambda self: self._line.text(), setCurrentPath)
    filters = stored_property(int, "_filters")
    nameFilters = stored_property("QStringList", "_name_filters")


ctkCollapsibleButton = WrappedClass(_CollapsibleButton)
ctkPathLineEdit = WrappedClass(_PathLineEdit)
