"""Stands in for `slicer.dicomDatabase`."""

from PySide6 import QtCore

from Testing.desktop.pythonqt import stored_property


class DicomDatabase(QtCore.QObject):
    def __init__(self, instances):
        """`instances` maps each instance UID to its values by tag, as in {"1.2.3": {"0010,0020": "patient"}}."""
        super().__init__()
        self._instances = instances
        self._open = True

    isOpen = stored_property(bool, "_open")

    def instanceValue(self, uid, tag):
        values = self._instances.get(uid, {}) if self._open else {}
        return next((str(value) for key, value in values.items() if key.upper() == tag.upper()), "")
