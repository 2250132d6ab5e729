"""ANCR-Net as an MS method: the engine aligns linearly, and one network both deforms and finds the lesions."""

import os
from collections.abc import Sequence

import numpy as np
import torch

from PathRegLib.change.ms.base import MsMethod
from PathRegLib.change.ms.features import features
from PathRegLib.change.ms.growth import Beliefs
from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.change.ms.view import Slices, View
from PathRegLib.geometry.bspline import knots_covering
from PathRegLib.geometry.transform import Transform
from PathRegLib.geometry.volume import presence
from PathRegLib.geometry.warping import displaced
from PathRegLib.networks.ancr import INPUTS, MARGIN, MULTIPLE, AncrNet, unpacked
from PathRegLib.networks.loading import networks_of
from PathRegLib.networks.model import load_model, shipped_path
from PathRegLib.networks.tiles import in_tiles
from PathRegLib.progress import Progress
from PathRegLib.registration import engine
from PathRegLib.registration.field_fit import fitted_spline
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.settings import EngineSettings

_LINEAR = EngineSettings(transform="affine")
_KNOTS_MM = 6.0
_MOST_VOXELS = 1_000_000
_ENOUGH = 0.0  # logit; the published cut, at a half


class AncrNetMethod(MsMethod):
    """The network runs once a visit, when its view is made. That view then lies under the network's deformation."""

    def __init__(self, model: str | os.PathLike[str] | None) -> None:
        self.model = load_model(shipped_path("ancr-net") if model is None else model, "ancr-net")
        self.model_name = self.model.name
        self._views: dict[Tissues, tuple[Slices, View, Transform]] = {}
        self._masks: dict[View, np.ndarray] = {}

    def align(self, pair: Pair, settings: EngineSettings, progress: Progress) -> Transform:
        self._views, self._masks = {}, {}
        return self.view_of(pair, self.tissues[0], progress)[2]

    def view_of(self, pair: Pair, tissues: Tissues, progress: Progress) -> tuple[Slices, View, Transform]:
        if tissues not in self._views:
            slices, linear = Slices(pair.fixed, tissues), engine.align(pair, _LINEAR, progress.part(0, 0.2))
            networks = networks_of(self.model, AncrNet, slices.scan.device)
            voxels, mask = voted(networks, slices.beside(pair.moving, linear), progress.part(0.2, 1))
            spline = fitted_spline(voxels, slices.grid, knots_covering(pair.grid, _KNOTS_MM).permuted(slices.axes))
            transform = Transform(linear.linear, spline).permuted(np.argsort(slices.axes).tolist())
            view = slices.beside(pair.moving, transform)
            self._views[tissues], self._masks[view] = (slices, view, transform), mask.cpu().numpy()
        return self._views[tissues]

    def judge(self, view: View, progress: Progress) -> Beliefs:
        return Beliefs(self._masks[view], view.grid, _ENOUGH)


@torch.no_grad()
def voted(networks: Sequence[AncrNet], view: View, progress: Progress) -> tuple[torch.Tensor, torch.Tensor]:
    """An ensemble's mean displacement in voxels, and on the own scan a logit that is positive where most say lesion."""
    maps, (_, rows, columns) = features(view)[:INPUTS], view.grid.shape
    total, masks = torch.zeros_like(maps), []
    for number, network in enumerate(networks):
        part = progress.part(number / len(networks), (number + 1) / len(networks))
        packed = in_tiles(network.packed, maps, MULTIPLE, MARGIN, _MOST_VOXELS, part, "Looking for lesions")
        answer = unpacked(packed[None])
        voxels = answer.displacement()[..., :rows, :columns]
        total += voxels[0]
        masks.append(displaced(answer.mask.sigmoid(), voxels)[0, 0].logit(1e-6))
    return total * presence(view.own.values + view.other.values) / len(networks), torch.stack(masks).median(0).values
