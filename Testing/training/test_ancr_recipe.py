import numpy as np
import pytest
import torch

from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.warping import displaced
from PathRegLib.networks.ancr import AncrNet
from PathRegLib.simulation.fields import random_field
from PathRegLib.simulation.ms.patch import Patch
from PathRegLib.training.loop import Schedule, fit
from PathRegLib.training.recipes.ancr_net import Batch, batch_loss


@pytest.fixture
def batch():
    torch.manual_seed(0)
    grid, random = Grid.axial((3, 32, 32), (4, 1, 1)), np.random.default_rng(0)
    tissue = 1 + 0.2 * random_field(grid.shape, 3.0, random)
    slip = torch.tensor([0, 1.5, -1]).view(3, 1, 1, 1).expand(3, *grid.shape)
    grown = torch.zeros(grid.shape, dtype=torch.bool)
    grown[1, 2:8, 2:8] = True
    other, ones = displaced(tissue[None, None], slip[None])[0, 0], torch.ones(4, *grid.shape)
    return Batch.of(Patch(grid, tissue + grown / 2, other, ones, np.zeros(3), slip, grown, grown, ones[0]), random)


def test_the_known_displacement_aligns_the_pair(batch):
    fixed, moving, _ = batch.maps.split(1, 1)
    warped = displaced(moving, batch.correction / batch.spacing.view(3, 1, 1, 1))
    before, after = ((fixed - scan)[0, 0, 1, 9:-5, 9:-5].abs().mean() for scan in (moving, warped))
    assert after < 0.2 * before


def test_the_published_loss_reaches_every_weight(batch):
    network = AncrNet()
    batch_loss(network, batch, is_pretraining=False).backward()
    assert all(weights.grad.any() for name, weights in network.named_parameters() if name.endswith("weight"))


@pytest.mark.parametrize("is_pretraining", [True, False])
def test_the_loss_falls(batch, is_pretraining):
    network = AncrNet()
    before = batch_loss(network, batch, is_pretraining).item()
    fit(network, lambda random, done: batch_loss(network, batch, is_pretraining), Schedule(30, 0.05))
    assert batch_loss(network.train(), batch, is_pretraining) < 0.7 * before
