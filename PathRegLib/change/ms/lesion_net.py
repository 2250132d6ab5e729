"""The default MS method: the engine aligns, and a small network judges the difference."""

import os

import torch

from PathRegLib.change.ms.base import MsMethod
from PathRegLib.change.ms.features import features
from PathRegLib.change.ms.growth import Beliefs
from PathRegLib.change.ms.view import View
from PathRegLib.networks.lesions import MARGIN, lesion_network
from PathRegLib.networks.loading import networks_of
from PathRegLib.networks.model import load_model, shipped_path
from PathRegLib.networks.tiles import in_tiles, mirrored_mean
from PathRegLib.progress import Progress

_ENOUGH = 2.5  # logit; changes are far rarer in a patient than in training


class LesionNetMethod(MsMethod):
    def __init__(self, model: str | os.PathLike[str] | None) -> None:
        self.model = load_model(shipped_path("lesion-net") if model is None else model, "lesion-net")
        self.model_name = self.model.name

    @torch.no_grad()
    def judge(self, view: View, progress: Progress) -> Beliefs:
        networks = networks_of(self.model, lesion_network, view.own.device)
        ensemble, multiple = mirrored_mean(networks, (2, 3, 4)), networks[0].multiple
        logits = in_tiles(ensemble, features(view), multiple, MARGIN, progress=progress, message="Looking for lesions")
        return Beliefs(logits[0].cpu().numpy(), view.grid, _ENOUGH)
