"""A recipe that trains in milliseconds, and reads only the sizes of its files."""

from typing import ClassVar

import torch
from torch import nn

from PathRegLib.errors import InputError
from PathRegLib.training.catalogue import RECIPES


class TinyRecipe:
    """Learns to multiply by the size of a file."""

    steps, rate = 20, 0.05
    batches: ClassVar[list[tuple[bool, set[str]]]] = []  # whether each was for training, and the patients on offer

    def network(self):
        return nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8), nn.Dropout(0.05), nn.Linear(8, 8))

    def prepare(self, subject, device):
        path = subject.scan or subject.followup or subject.shapes
        return path and (subject, path.stat().st_size)

    def loss(self, network, cases, random, done):
        if all(subject.shapes for subject, _ in cases):
            raise InputError("Shapes alone teach nothing.")
        self.batches.append((network.training, {subject.patient for subject, _ in cases}))
        inputs = torch.randn(16, 8, device=next(network.parameters()).device)
        return (network(inputs) - inputs * min(cases[random.integers(len(cases))][1], 3)).square().mean()


def use_tiny_recipe(monkeypatch):
    monkeypatch.setitem(RECIPES, "tiny", f"{__name__}:TinyRecipe")
    monkeypatch.setattr(TinyRecipe, "batches", [])


def make_files(folder, *names, content="x"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder


def make_cohort(folder):
    """Ada and Bea have pairs, Cy and Dov single scans."""
    visits = [f"Ada/visit{number}.nii" for number in (1, 2, 3)]
    make_files(folder, *visits, "Bea/baseline.nii", "Bea/followup.nii")
    return make_files(folder, "Cy/scan.nii", "Dov/scan.nii", content="xx")


def after(count):
    """A `cancel` that turns true once so many batches were drawn."""
    return lambda: len(TinyRecipe.batches) >= count
