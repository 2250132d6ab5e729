"""Signals as PythonQt connects them: by C++ signature, with surplus arguments dropped and exceptions swallowed."""

import inspect

from PySide6 import QtCore

from Testing.desktop import faults


def signatures(sender):
    """Map each C++ signature of the sender to the one that PySide6 knows it by, first overloads first.

    A stand-in whose signals carry VTK objects names them in `_signal_aliases`.
    """
    aliases = getattr(sender, "_signal_aliases", {})
    meta = sender.metaObject()
    methods = (meta.method(index) for index in range(meta.methodCount()))
    own = (m.methodSignature().toStdString() for m in methods if m.methodType() == QtCore.QMetaMethod.Signal)
    return aliases | {signature: signature for signature in own if signature not in aliases.values()}


def first_overload(sender, name):
    return next((signature for signature in signatures(sender) if signature.startswith(name + "(")), None)


def connect(sender, signature, slot, convert):
    signature = _normalised(signature)
    known = signatures(sender)
    if signature not in known:
        faults.swallowed.append(LookupError(f"{type(sender).__name__} has no signal {signature}"))
        return False
    connections = vars(sender).setdefault("_connections", {})
    if signature not in connections:
        slots = connections[signature] = []
        QtCore.QObject.connect(sender, QtCore.SIGNAL(known[signature]), _relay(slots, convert))
    connections[signature].append(slot)
    return True


def disconnect(sender, signature, slot=None):
    slots = vars(sender).get("_connections", {}).get(_normalised(signature), [])
    if slot is None and slots:
        slots.clear()
        return True
    if slot in slots:
        slots.remove(slot)
        return True
    return False


def call_slot(slot, arguments):
    """Only plain functions and methods are spared the arguments that they do not declare."""
    function = slot.__func__ if inspect.ismethod(slot) else slot
    if inspect.isfunction(function) and not function.__code__.co_flags & inspect.CO_VARARGS:
        arguments = arguments[: function.__code__.co_argcount - inspect.ismethod(slot)]
    faults.call_and_swallow(slot, *arguments)


def _relay(slots, convert):
    def relay(*arguments):
        for slot in slots.copy():
            call_slot(slot, convert(arguments))

    return relay


def _normalised(signature):
    return QtCore.QMetaObject.normalizedSignature(signature).toStdString()
