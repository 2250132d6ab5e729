"""ANCR-Net learns known displacements first, and then to explain the fixed scan by a deformation and new lesions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from PathRegLib.change.ms.features import features
from PathRegLib.change.ms.view import View
from PathRegLib.geometry.volume import Volume, presence
from PathRegLib.geometry.warping import displaced
from PathRegLib.networks.ancr import INPUTS, AncrNet, Answer
from PathRegLib.similarity.correlation import correlation_loss
from PathRegLib.similarity.diffusion import diffusion_loss
from PathRegLib.similarity.overlap import dice_loss
from PathRegLib.simulation.fields import log_uniform, random_field
from PathRegLib.simulation.ms.patch import Patch
from PathRegLib.training.recipe import Subject
from PathRegLib.training.scenes import LesionCase, lesion_case, random_patches

_BATCH, _PATCH = 4, (5, 48, 48)
_PRETRAINING = 1 / 3  # of the run
_SCALE_WEIGHTS = (0.7, 0.2, 0.1)
_MISS, _CORRELATION, _ROUGHNESS = 0.5, 2.0, 2.0  # weights beside the Dice loss; the first is per mm²
_DISTORTION_MM, _DISTORTION_LENGTH_MM = 1.0, (12, 50)


class Batch(NamedTuple):
    """Maps (batch, maps, *shape), and `spacing` (batch, 3). `correction` is the displacement that aligns, in mm."""

    maps: torch.Tensor
    known: torch.Tensor
    correction: torch.Tensor
    grown: torch.Tensor
    weight: torch.Tensor
    spacing: torch.Tensor

    @classmethod
    def of(cls, patch: Patch, random: np.random.Generator) -> "Batch":
        """Scenes are deformably aligned, so the distortion that a linear alignment would leave is put back."""
        grid = patch.grid
        spacing = torch.tensor(grid.spacing[None]).float()
        sizes = spacing.view(3, 1, 1, 1)
        distortion = random_field(
            (1, 3, *grid.shape), log_uniform(*_DISTORTION_LENGTH_MM, random) / grid.spacing, random
        )
        distortion *= random.uniform(0, _DISTORTION_MM) / sizes
        other, slip = displaced(torch.cat([patch.other[None], patch.slip])[None], distortion).split([1, 3], 1)
        slip = slip + distortion
        correction = -displaced(slip, -slip)  # the other scan was read `slip` off, so the answer is its inverse
        view = View(Volume(patch.own, grid), Volume(other[0, 0], grid), patch.context, patch.blur)
        grown, weight = patch.grown[None, None].float(), patch.weight[None, None]
        return cls(
            features(view)[None, :INPUTS], presence(patch.own + other), correction * sizes, grown, weight, spacing
        )

    def halved(self) -> "Batch":
        maps, known, correction, grown, weight = (F.avg_pool3d(part, (1, 2, 2)) for part in self[:-1])
        return Batch(maps, known, correction, grown, weight, _coarser(self.spacing))


class AncrNetRecipe:
    steps, rate = 4200, 0.01

    def network(self) -> nn.Module:
        return AncrNet()

    def prepare(self, subject: Subject, device: torch.device) -> LesionCase:
        return lesion_case(subject, device)

    def loss(
        self, network: nn.Module, cases: Sequence[LesionCase], random: np.random.Generator, done: float
    ) -> torch.Tensor:
        device = next(network.parameters()).device
        examples = [Batch.of(patch, random) for patch in random_patches(cases, _BATCH, _PATCH, random)]
        batch = Batch(*(torch.cat(part).to(device) for part in zip(*examples, strict=True)))
        return batch_loss(network, batch, done < _PRETRAINING)


def batch_loss(network: nn.Module, batch: Batch, is_pretraining: bool) -> torch.Tensor:
    total = batch.maps.new_zeros(())
    for share, answer in zip(_SCALE_WEIGHTS, network(batch.maps), strict=True):
        total = total + share * _scale_loss(answer, batch, is_pretraining)
        batch = batch.halved()
    return total


def _scale_loss(answer: Answer, batch: Batch, is_pretraining: bool) -> torch.Tensor:
    fixed, moving, _ = batch.maps.split(1, 1)
    voxels, mask = answer.displacement(), answer.mask.sigmoid()
    carried, warped = displaced(torch.cat([mask, moving + mask * answer.appearance], 1), voxels).split(1, 1)
    dice = dice_loss(carried, batch.grown, batch.weight)
    if is_pretraining:
        miss = voxels * batch.spacing[..., None, None, None] - batch.correction
        return dice + _MISS * (batch.known * miss.square()).mean()
    roughness = diffusion_loss(answer.velocity, _coarser(batch.spacing))
    return dice + _CORRELATION * correlation_loss(fixed, warped, batch.known) + _ROUGHNESS * roughness


def _coarser(spacing: torch.Tensor) -> torch.Tensor:
    return spacing * spacing.new_tensor([1, 2, 2])
