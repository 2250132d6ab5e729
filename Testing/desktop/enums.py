"""Qt's enumerations as PythonQt shows them: integers, reached through their class or through their scope."""

import enum


class EnumValue(int):
    """An integer that remembers its enumeration, which PySide6 wants back."""

    def __new__(cls, value, kind):
        self = super().__new__(cls, value)
        self.kind = kind
        return self

    def __or__(self, other):
        return self._combined(other, int(self) | int(other))

    def __and__(self, other):
        return self._combined(other, int(self) & int(other))

    def __xor__(self, other):
        return self._combined(other, int(self) ^ int(other))

    def __invert__(self):
        return EnumValue(~int(self), self.kind)

    def _combined(self, other, value):
        return EnumValue(value, self.kind) if getattr(other, "kind", self.kind) is self.kind else value

    def member(self):
        return self.kind(int(self))


class EnumScope:
    def __init__(self, kind):
        self._kind = kind

    def __getattr__(self, name):
        if name not in self._kind.__members__:
            raise AttributeError(f"{self._kind.__name__} has no value named '{name}'")
        return as_integer(self._kind[name])


def as_integer(member):
    return EnumValue(member.value, type(member))


def is_enumeration(value):
    return isinstance(value, type) and issubclass(value, enum.Enum)
