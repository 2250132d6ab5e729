"""The anatomy network learns from label maps alone, painted anew for each step."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from PathRegLib.io.scan import read_scan
from PathRegLib.networks.head import Tissue, head_network, standardised
from PathRegLib.simulation.any_head import random_body, random_head
from PathRegLib.simulation.painting import LabelledHead
from PathRegLib.training.recipe import Subject

_BATCH, _PATCH = 2, (48, 48, 48)
_BODY_SHARE = 0.04
_IMPORTANCE = {Tissue.OUTSIDE: 0.6, Tissue.VENTRICLES: 2.5, Tissue.DEEP_GREY: 1.5, Tissue.INFRATENTORIAL: 1.2}


class AnatomyRecipe:
    steps, rate = 9000, 0.012

    def network(self) -> nn.Module:
        return head_network()

    def prepare(self, subject: Subject, device: torch.device) -> LabelledHead | None:
        return None if subject.labels is None else LabelledHead(read_scan(subject.labels).image, str(subject.labels))

    def loss(
        self, network: nn.Module, cases: Sequence[LabelledHead], random: np.random.Generator, done: float
    ) -> torch.Tensor:
        device = next(network.parameters()).device
        batch = [_example(cases[index], random) for index in random.integers(len(cases), size=_BATCH)]
        scans, tissues = (torch.stack(part).to(device) for part in zip(*batch, strict=True))
        importance = torch.tensor([_IMPORTANCE.get(tissue, 1.0) for tissue in Tissue], device=device)
        return F.cross_entropy(network(scans[:, None]).flatten(2).contiguous(), tissues.flatten(1).long(), importance)


def _example(head: LabelledHead, random: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    scan, tissues = random_body(_PATCH, random) if random.random() < _BODY_SHARE else random_head(head, _PATCH, random)
    return standardised(scan) * random.uniform(0.85, 1.15), tissues
