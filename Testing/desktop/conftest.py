from Testing.desktop import start
from Testing.desktop.fixture import desktop

__all__ = ["desktop"]

start()  # before the tests are collected, since they import qt and the module
