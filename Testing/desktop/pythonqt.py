"""PythonQt's rules for objects, laid over those of PySide6.

Properties are values, never called. Nothing takes keywords. Objects accept no new attributes.
"""

import enum
import weakref

import numpy as np
import shiboken6
from PySide6 import QtCore, QtGui

from Testing.desktop import enums, signals

# Slicer is built with Qt 5.15 as well as with Qt 6.
NOT_IN_QT_5 = {"checkStateChanged", "isRowVisible", "keys", "setKeys", "setRowVisible"}
_SCALARS = {"QString": str, "bool": bool, "int": int, "double": float}
_wrappers = weakref.WeakValueDictionary()


def wrap(value):
    if isinstance(value, enum.Enum):
        return enums.as_integer(value)
    if isinstance(value, list | tuple):
        return tuple(wrap(item) for item in value)
    if isinstance(value, shiboken6.Shiboken.Object):
        return _wrappers.setdefault(id(value), Wrapper(value))
    return value


def unwrap(value):
    if isinstance(value, Wrapper):
        return value._target
    if isinstance(value, enums.EnumValue):
        return value.member()
    if isinstance(value, list | tuple):
        return [unwrap(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    return value


def wrap_function(function):
    def call(*arguments, **keywords):
        if keywords:
            raise ValueError(f"PythonQt takes no keyword arguments: {', '.join(keywords)}")
        return wrap(function(*unwrap(arguments)))

    return call


def stored_property(kind, attribute, then=None):
    """A Qt property of a stand-in, kept in an attribute. It has no setter function, as none is reachable in Slicer."""

    def write(self, value):
        setattr(self, attribute, value)
        if then:
            then(self)

    return QtCore.Property(kind, lambda self: getattr(self, attribute), write)


class Wrapper:
    """One Qt object."""

    __slots__ = ("__weakref__", "_target")

    def __init__(self, target):
        object.__setattr__(self, "_target", target)

    def __getattr__(self, name):
        target = self._target
        if name.startswith("_") or name in NOT_IN_QT_5:
            raise AttributeError(f"{self!r} has no attribute named '{name}'")
        if isinstance(target, QtCore.QObject):
            if _declared_property(target, name) or _has_dynamic_property(target, name):
                return wrap(_read(target, name))
            if name in ("connect", "disconnect"):
                return getattr(_Connector(target), name)
        value = getattr(target, name)
        if isinstance(value, QtCore.SignalInstance):
            return _Signal(target, signals.first_overload(target, name))
        if name.startswith("set") and (declared := _declared_property(target, name[3:4].lower() + name[4:])):
            return wrap_function(_converting_setter(value, declared))
        return _member(value)

    def __setattr__(self, name, value):
        target = self._target
        declared = _declared_property(target, name)
        if declared and declared.isWritable():
            _write(target, declared, unwrap(value))
        elif declared:
            raise AttributeError(f"Property '{name}' of {self!r} is not writable")
        elif _has_dynamic_property(target, name):
            target.setProperty(name, unwrap(value))
        else:
            raise AttributeError(f"'{name}' does not exist on {self!r}, and C++ objects take no new attributes")

    def __eq__(self, other):
        return isinstance(other, Wrapper) and self._target == other._target

    def __hash__(self):
        return hash(self._target)

    def __repr__(self):
        return type(self._target).__name__


class WrappedClass:
    """One Qt class, with any static functions replaced. It cannot be subclassed."""

    def __init__(self, kind, constructor=None, **replacements):
        self._kind = kind
        self._construct = wrap_function(constructor or kind)
        vars(self).update({name: wrap_function(function) for name, function in replacements.items()})

    def __call__(self, *arguments, **keywords):
        return self._construct(*arguments, **keywords)

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return _member(getattr(self._kind, name))

    def __instancecheck__(self, instance):
        return isinstance(unwrap(instance), self._kind)


class _Connector:
    def __init__(self, sender):
        self._sender = sender

    def connect(self, signature, slot):
        return signals.connect(self._sender, signature, slot, wrap)

    def disconnect(self, signature, slot=None):
        return signals.disconnect(self._sender, signature, slot)


class _Signal:
    def __init__(self, sender, signature):
        self._sender = sender
        self._connector = _Connector(sender)
        self._signature = signature

    def __call__(self, *arguments):
        """Emit the signal."""
        getattr(self._sender, self._signature.partition("(")[0]).emit(*unwrap(arguments))

    def connect(self, slot):
        return self._connector.connect(self._signature, slot)

    def disconnect(self, slot=None):
        return self._connector.disconnect(self._signature, slot)


def _member(value):
    if enums.is_enumeration(value):
        return enums.EnumScope(value)
    return wrap_function(value) if callable(value) else wrap(value)


def _declared_property(target, name):
    # On a timer, PythonQt lets the static function singleShot hide the property.
    if not isinstance(target, QtCore.QObject) or name == "singleShot":
        return None
    meta = target.metaObject()
    index = meta.indexOfProperty(name)
    return meta.property(index) if index >= 0 else None


def _has_dynamic_property(target, name):
    return isinstance(target, QtCore.QObject) and name in (n.toStdString() for n in target.dynamicPropertyNames())


def _read(target, name):
    declared = _declared_property(target, name)
    if declared and declared.isEnumType():
        return getattr(target, name)()
    return target.property(name)


def _write(target, declared, value):
    name = declared.name()
    value = _converted(value, declared)
    if isinstance(getattr(type(target), name, None), QtCore.Property):
        setattr(target, name, value)
    elif setter := getattr(target, "set" + name[0].upper() + name[1:], None):
        setter(value)
    elif not target.setProperty(name, value):
        raise AttributeError(f"Property '{name}' does not accept {value!r}")


def _converting_setter(setter, declared):
    def call(*arguments):
        return setter(_converted(arguments[0], declared)) if len(arguments) == 1 else setter(*arguments)

    return call


def _converted(value, declared):
    kind = declared.typeName()
    unfit = (
        (kind in ("int", "double", "QStringList") and isinstance(value, str))
        or (kind == "QString" and value is None)
        or (kind == "QKeySequence" and not isinstance(value, QtGui.QKeySequence))
    )
    if unfit:
        raise ValueError(f"Property '{declared.name()}' of type {kind} does not accept {value!r}")
    if kind not in _SCALARS:
        return value
    return _SCALARS[kind](value.value if isinstance(value, enum.Enum) else value)
