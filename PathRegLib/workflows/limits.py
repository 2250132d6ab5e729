"""Refusing numbers that no command can use."""

from numbers import Integral, Real

from PathRegLib.errors import InputError


def check_size(what: str, value: object, most: float = 10_000) -> None:
    if not (isinstance(value, Real) and 0 < float(value) <= most):
        raise InputError(f"The {what} must be a positive number, at most {most:g}, not {value!r}.")


def check_count(what: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"The {what} must be a whole number from {least} to {most}, not {value!r}.")
