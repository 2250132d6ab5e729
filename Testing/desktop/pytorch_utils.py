"""Stands in for `PyTorchUtils`, the module of the PyTorch extension."""

import importlib

from Testing.desktop import dialogs, packages


class PyTorchUtilsLogic:
    @staticmethod
    def torchInstalled():
        """Like the real one, this imports torch into the application."""
        return packages.pip_check("torch") and bool(importlib.import_module("torch"))

    def installTorch(self, askConfirmation=False, forceComputationBackend=None, torchVersionRequirement=None):
        if askConfirmation and not dialogs.ask("PyTorch will be downloaded and installed."):
            return None
        packages.installed.append("torch" + (torchVersionRequirement or ""))
        packages.missing.discard("torch")
        return importlib.import_module("torch")
