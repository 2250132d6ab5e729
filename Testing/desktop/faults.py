"""Exceptions that desktop Slicer prints to its console and then forgets: those of Qt slots and VTK observers."""

import sys
import traceback

swallowed = []


def call_and_swallow(function, *arguments):
    try:
        function(*arguments)
    except Exception as error:
        swallowed.append(error)
        traceback.print_exc()


def refuse(message):
    """Raise an error that is still reported if the caller catches it."""
    error = AssertionError(message)
    swallowed.append(error)
    raise error


def watch_observers():
    """VTK hands what an observer raises to `sys.excepthook`."""
    previous = sys.excepthook

    def record(kind, error, trace):
        swallowed.append(error)
        previous(kind, error, trace)

    sys.excepthook = record


def raise_swallowed():
    errors = swallowed.copy()
    swallowed.clear()
    if errors:
        raise AssertionError(f"Slicer would have printed these and carried on: {errors}") from errors[0]
