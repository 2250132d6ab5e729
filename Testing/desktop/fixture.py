"""The `desktop` fixture."""

import pytest

from Testing.desktop import faults, start


@pytest.fixture
def desktop():
    """A freshly started Slicer. The test fails if a slot or an observer raised, even while the module was closed."""
    yield start()
    start().restart()
    faults.raise_swallowed()
