"""The facade against what a real PythonQt was seen to do."""

import functools
import pathlib

import numpy
import pytest
import qt

from Testing.desktop import faults

# Each snippet ends in an expression. It sees a button b, a combo box c, a spin box s and a list named log.
RECORDED = {
    "b.text": "x",
    "b.text()": TypeError,
    "b.isEnabled()": True,
    "b.enabled": True,
    "b.checked": False,
    "b.isChecked()": False,
    "b.enabled = False; b.isEnabled()": False,
    "b.setText('y'); b.property('text')": "y",
    "b.myTag = 1; None": AttributeError,
    "b.setProperty('dyn', 3); b.dyn": 3,
    "c.currentIndex": 0,
    "c.currentIndex()": TypeError,
    "c.count": 2,
    "c.currentData": "A",
    "c.itemData(1)": "B",
    "c.setCurrentIndex(1); c.currentText": "b",
    "s.value": 0,
    "s.value()": TypeError,
    "s.setValue(2.7); s.property('value')": 2,
    "s.setValue(numpy.int64(3)); s.property('value')": 3,
    "d = qt.QDoubleSpinBox(); d.setValue(numpy.float32(1.5)); d.property('value')": 1.5,
    "b.setText(5); b.property('text')": "5",
    "b.setEnabled(None); b.isEnabled()": False,
    "b.setText(pathlib.PurePosixPath('/a')); b.property('text')": "/a",
    "b.connect('clicked(bool)', lambda x: log.append(x)); b.click(); log": [False],
    "b.connect('clickd(bool)', print)": False,
    "b.clicked.connect(lambda: log.append('0')); b.click(); log": ["0"],
    "b.clicked.connect(lambda x='default': log.append(x)); b.click(); log": [False],
    "b.clicked.connect(lambda *a: log.append(a)); b.click(); log": [(False,)],
    "b.clicked.connect(functools.partial(lambda *a: log.append(a), 7)); b.click(); log": [(7, False)],
    "c.currentIndexChanged.connect(lambda x: log.append(x)); c.setCurrentIndex(1); log": [1],
    "s.valueChanged.connect(lambda x: log.append(x)); s.setValue(4); log": [4],
    "b.clicked.connect(lambda: 1 / 0); b.click(); 'swallowed'": "swallowed",
    "qt.QLabel(text='k')": ValueError,
    "qt.Qt.AlignLeft == 1": True,
    "qt.Qt.AlignmentFlag.AlignLeft": 1,
    "qt.QMessageBox.StandardButton.Ok": 1024,
    "hasattr(qt.QDialog(), 'exec_'), hasattr(qt.QDialog(), 'exec')": (True, True),
    "qt.QByteArray(b'ab').data()": b"ab",
    "bytes(qt.QByteArray(b'ab'))": TypeError,
    "t = qt.QTimer(); t.setSingleShot(True); t.interval, t.isActive()": (0, False),
    "t = qt.QTimer(); t.singleShot = True; None": AttributeError,
    "w = qt.QWidget(); qt.QVBoxLayout(w); repr(w.layout()), w.width, w.parent(), w.visible": (
        ("QVBoxLayout", 640, None, False)
    ),
    "qt.QTableWidget(2, 2).rowCount": 2,
    "qt.QTableWidgetItem('i').text()": "i",
    "hasattr(qt, 'QThread')": False,
}
# These match, and fail the test that provokes them as well.
REPORTED = ("clickd", "1 / 0")
# These work in PythonQt and are refused here. The record also shows that Python threads stall while Qt's loop
# is idle, which is not imitated: the module starts none.
REFUSED = (
    "qt.Signal",
    "qt.QProcess",  # its `finished` has other arguments in Qt 6 than in the record
)
# From PythonQt's source rather than from the record.
DOCUMENTED = {
    "b.connect('clicked()', lambda *a: log.append(a)); b.click(); log": [()],
    "b.clicked.connect(log.append); b.clicked.connect(log.append); b.click(); log": [False, False],
    "b.clicked.connect(log.append); b.clicked.disconnect(log.append); b.click(); log": [],
    "b.clicked.connect(log.append); b.blockSignals(True); b.click(); log": [],
    "c.count = 3; None": AttributeError,
    "c.addItem('c', userData='C')": ValueError,
    "qt.QTableWidgetItem().tag = 1; None": AttributeError,
    "qt.QShortcut(b).setKey('A')": ValueError,
    "qt.QDesktopServices.openUrl('file:///a')": ValueError,
    "qt.QCheckBox().checkStateChanged": AttributeError,
    "qt.QSlider(qt.Qt.Horizontal).orientation": 1,
    "l = qt.QLabel(); l.alignment = qt.Qt.AlignRight | qt.Qt.AlignTop; l.alignment": 0x22,
    "isinstance(b, qt.QWidget), isinstance(b, qt.QLabel)": (True, False),
}


def evaluate(snippet):
    combo = qt.QComboBox()
    combo.addItem("a", "A")
    combo.addItem("b", "B")
    names = {"qt": qt, "numpy": numpy, "pathlib": pathlib, "functools": functools}
    names |= {"b": qt.QPushButton("x"), "c": combo, "s": qt.QSpinBox(), "log": []}
    statements, _, expression = snippet.rpartition("; ")
    exec(statements, names)
    return eval(expression, names)


@pytest.mark.parametrize(("snippet", "expected"), (RECORDED | DOCUMENTED).items())
def test_it_behaves_as_pythonqt_does(snippet, expected):
    if isinstance(expected, type):
        with pytest.raises(expected):
            evaluate(snippet)
    else:
        outcome = evaluate(snippet)
        assert outcome == expected and isinstance(outcome, type(expected))
    if any(part in snippet for part in REPORTED):
        with pytest.raises(AssertionError):
            faults.raise_swallowed()
    faults.raise_swallowed()


@pytest.mark.parametrize("snippet", REFUSED)
def test_what_it_cannot_match_is_refused(snippet):
    with pytest.raises(AttributeError):
        evaluate(snippet)


def test_a_partial_is_given_arguments_that_it_cannot_take():
    evaluate("b.clicked.connect(functools.partial(lambda n: None, 7)); b.click()")
    with pytest.raises(AssertionError, match="TypeError"):
        faults.raise_swallowed()


def test_a_table_of_selectable_rows(desktop):
    table = qt.QTableWidget(0, 2)
    table.setHorizontalHeaderLabels(["Kind", "Volume"])
    table.selectionBehavior = qt.QAbstractItemView.SelectRows
    table.setSelectionMode(qt.QAbstractItemView.SelectionMode.SingleSelection)
    table.editTriggers = qt.QAbstractItemView.NoEditTriggers
    table.horizontalHeader().setSectionResizeMode(0, qt.QHeaderView.Stretch)
    table.verticalHeader().visible = False
    table.rowCount = 3
    item = qt.QTableWidgetItem("new")
    item.setFlags(item.flags() & ~qt.Qt.ItemIsEditable)
    item.setForeground(qt.QBrush(qt.QColor(255, 0, 0)))
    item.setTextAlignment(qt.Qt.AlignRight | qt.Qt.AlignVCenter)
    item.setData(qt.Qt.UserRole, "id")
    item.setData(qt.Qt.DecorationRole, qt.QColor.fromRgbF(0, 1, 0))
    table.setItem(1, 0, item)
    rows = []
    table.itemSelectionChanged.connect(lambda: rows.append(table.currentRow()))
    table.connect("cellClicked(int, int)", lambda row: rows.append(-row))
    table.selectRow(1)
    table.cellClicked(2, 0)
    assert rows == [1, -2] and table.selectedItems() == (item,)
    assert table.selectionBehavior == qt.QAbstractItemView.SelectRows and not item.flags() & qt.Qt.ItemIsEditable
    assert table.item(1, 0).data(qt.Qt.UserRole) == "id" and item.foreground().color().name() == "#ff0000"


def test_timers_fire_only_while_the_loop_runs_and_not_after_a_restart(desktop):
    log = []
    timer = qt.QTimer()
    timer.interval = 1
    timer.timeout.connect(lambda: log.append("tick"))
    timer.start()
    qt.QTimer.singleShot(0, lambda: log.append("once"))
    assert not log
    desktop.wait_until(lambda: log.count("tick") >= 3)
    timer.stop()
    qt.QTimer.singleShot(0, lambda: log.append("once"))
    desktop.restart()
    desktop.process_events()
    assert log.count("once") == 1


def test_waiting_ends_when_a_slot_raises(desktop):
    qt.QTimer.singleShot(0, lambda: 1 / 0)
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        desktop.wait_until(lambda: False)
