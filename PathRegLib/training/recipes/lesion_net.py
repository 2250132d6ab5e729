"""The default MS detector learns from simulated changes laid over real pairs, single scans and label maps."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from PathRegLib.change.ms.features import features
from PathRegLib.change.ms.view import View
from PathRegLib.geometry.volume import Volume
from PathRegLib.networks.lesions import lesion_network
from PathRegLib.similarity.overlap import dice_loss
from PathRegLib.simulation.ms.patch import Patch
from PathRegLib.training.recipe import Subject
from PathRegLib.training.scenes import LesionCase, lesion_case, random_patches

_BATCH, _PATCH = 6, (10, 48, 48)
_ENTROPY, _KIND = 15.0, 0.15  # weights beside the Dice loss
_RARITY = 4.0  # an untrained network starts by expecting few changes


class LesionNetRecipe:
    steps, rate = 9000, 0.01

    def network(self) -> nn.Module:
        network = lesion_network()
        network.get_parameter("decoder.0.2.bias").data[0] = -_RARITY
        return network

    def prepare(self, subject: Subject, device: torch.device) -> LesionCase:
        return lesion_case(subject, device)

    def loss(
        self, network: nn.Module, cases: Sequence[LesionCase], random: np.random.Generator, done: float
    ) -> torch.Tensor:
        device = next(network.parameters()).device
        examples = map(_example, random_patches(cases, _BATCH, _PATCH, random))
        maps, grown, enlarged, weight = (torch.stack(part).to(device).float() for part in zip(*examples, strict=True))
        growth, kind = network(maps).contiguous().unbind(1)
        entropy = F.binary_cross_entropy_with_logits(growth, grown, weight)
        inside = grown * weight**2
        kinds = F.binary_cross_entropy_with_logits(kind, enlarged, inside, reduction="sum") / (inside.sum() + 50)
        return dice_loss(growth.sigmoid(), grown, weight) + _ENTROPY * entropy + _KIND * kinds


def _example(patch: Patch) -> tuple[torch.Tensor, ...]:
    view = View(Volume(patch.own, patch.grid), Volume(patch.other, patch.grid), patch.context, patch.blur)
    return features(view), patch.grown, patch.enlarged, patch.weight
