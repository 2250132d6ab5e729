"""Scans of any contrast, painted from a head's label map."""

from dataclasses import dataclass

import numpy as np
import torch

from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import local_maximum, reach_in_voxels
from PathRegLib.networks.head import Tissue

CONTRASTS = ("flair", "t1", "t2", "ct")

# Name: FreeSurfer and SimNIBS numbers, tissue, and usual brightness in each contrast with white matter near 1.
_MATERIALS: dict[str, tuple[tuple[int, ...], Tissue, tuple[float, ...]]] = {
    "air": ((0,), Tissue.OUTSIDE, (0, 0, 0, 0)),
    "soft": ((507,), Tissue.OUTSIDE, (0.9, 0.9, 0.9, 1)),
    "muscle": ((508, 530), Tissue.OUTSIDE, (0.7, 0.6, 0.5, 1.02)),
    "skin": ((511,), Tissue.OUTSIDE, (1.1, 1, 1.1, 0.95)),
    "mucosa": ((509,), Tissue.OUTSIDE, (1, 0.6, 1.3, 0.7)),
    "eye": ((506,), Tissue.OUTSIDE, (0.15, 0.25, 2.5, 0.98)),
    "bone": ((515,), Tissue.OUTSIDE, (0.15, 0.12, 0.15, 2.1)),
    "marrow": ((516,), Tissue.OUTSIDE, (0.7, 0.8, 0.8, 1.6)),
    "vessel": ((502, 514), Tissue.OUTSIDE, (0.25, 0.45, 0.4, 1.02)),
    "cord": ((512,), Tissue.INFRATENTORIAL, (1.05, 0.9, 1, 1)),
    "fluid": ((14, 15, 24, 72), Tissue.FLUID, (0.2, 0.22, 2.5, 0.97)),
    "ventricle": ((4, 5, 43, 44), Tissue.VENTRICLES, (0.2, 0.22, 2.5, 0.97)),
    "plexus": ((31, 63, 136, 137, 163, 164), Tissue.VENTRICLES, (1, 0.5, 1.8, 1.02)),
    "cortex": ((3, 17, 18, 42, 53, 54), Tissue.CORTEX, (1.25, 0.65, 1.45, 1.01)),
    "white": ((2, 25, 41, 57, 77, 85), Tissue.WHITE_MATTER, (1, 1, 1, 1)),
    "striatum": ((11, 12, 26, 30, 50, 51, 58, 62), Tissue.DEEP_GREY, (1.13, 0.78, 1.25, 1.01)),
    "thalamus": ((10, 28, 49, 60), Tissue.DEEP_GREY, (1.07, 0.87, 1.12, 1.005)),
    "pallidum": ((13, 52), Tissue.DEEP_GREY, (0.85, 0.95, 0.8, 1.005)),
    "stem": ((7, 16, 46), Tissue.INFRATENTORIAL, (1.05, 0.97, 1.05, 1)),
    "folia": ((8, 47), Tissue.INFRATENTORIAL, (1.25, 0.68, 1.4, 1.01)),
    "lining": ((), Tissue.WHITE_MATTER, (1.3, 0.9, 1.2, 1)),
    "shore": ((), Tissue.VENTRICLES, (0.2, 0.22, 2.5, 0.97)),
    "sulcus": ((), Tissue.FLUID, (0.2, 0.22, 2.5, 0.97)),
}
_INDEX = {name: index for index, name in enumerate(_MATERIALS)}
_TISSUES = np.array([tissue for _, tissue, _ in _MATERIALS.values()], np.uint8)
_BRIGHTNESS = np.array([brightness for *_, brightness in _MATERIALS.values()]).T
_QUARTERS = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 0.29  # spread like a voxel's volume


@dataclass(frozen=True, eq=False)
class Palette:
    """The brightness and tissue of each material."""

    brightness: np.ndarray
    tissues: np.ndarray


def random_palette(contrast: str | None, random: np.random.Generator) -> Palette:
    """Near one of `CONTRASTS`, or anything at all. Some heads get a young person's narrow ventricles and sulci."""
    tissues, inside = _TISSUES.copy(), _TISSUES != Tissue.OUTSIDE
    if contrast is None:
        brightness = random.uniform(0.1, 1.8, len(tissues))
        brightness[_INDEX["lining"]] = brightness[_INDEX["white"]]
    else:
        brightness = _BRIGHTNESS[CONTRASTS.index(contrast)].copy()
        solid = tissues >= Tissue.CORTEX
        brightness[solid] **= random.uniform(0.35, 1.4)
        spread = np.where(solid, 0.035, np.where(inside, 0.3, 0.45)) * (0.05 if contrast == "ct" else 1)
        brightness *= np.exp(spread * random.normal(size=len(tissues)))
    brightness[_INDEX["air"]] = 0
    copies = {"ventricle": "fluid", "shore": "fluid", "sulcus": "fluid"}
    for name, original in copies.items():
        brightness[_INDEX[name]] = brightness[_INDEX[original]]
    for name, filling in (("shore", "lining"), ("sulcus", "cortex")):
        if random.random() < 0.5:
            brightness[_INDEX[name]], tissues[_INDEX[name]] = brightness[_INDEX[filling]], tissues[_INDEX[filling]]
            brightness[_INDEX["lining"]] = brightness[_INDEX["white" if name == "shore" else "lining"]]
    return Palette(brightness.astype(np.float32), tissues)


class LabelledHead:
    """A label map, sorted into materials. Unknown labels count as soft tissue."""

    def __init__(self, labels: Image, name: str = "The label map") -> None:
        numbers = np.nan_to_num(labels.array).astype(np.uint16)
        table = np.full(2**16, _INDEX["soft"], np.uint8)
        for index, (members, _, _) in enumerate(_MATERIALS.values()):
            table[list(members)] = index
        materials, reach = table[numbers], reach_in_voxels(labels.grid, 1.0)
        ventricle, white, cortex = (materials == _INDEX[name] for name in ("ventricle", "white", "cortex"))
        materials[white & local_maximum(ventricle, reach)] = _INDEX["lining"]
        materials[ventricle & local_maximum(white, 2 * reach)] = _INDEX["shore"]
        materials[(numbers == 24) & local_maximum(cortex, reach)] = _INDEX["sulcus"]
        self.materials, self.grid = torch.from_numpy(np.pad(materials, 1)), labels.grid
        brain = np.argwhere(cortex[::4, ::4, ::4]) * 4
        if not len(brain):
            raise InputError(f"{name} has no cortex under FreeSurfer's numbers, 3 and 42.")
        self.centre = labels.grid.to_points(brain.mean(axis=0))

    def painted(self, palette: Palette, grid: Grid, bend: torch.Tensor | None = None) -> tuple[torch.Tensor, ...]:
        """Brightness and tissue at each voxel of a grid. `bend` (3, *shape) displaces them, in the map's voxels."""
        steps = np.linalg.solve(self.grid.affine, grid.affine)[:3]
        slices, rows, columns = (
            torch.tensor(np.outer(steps[:, axis], np.arange(count)), dtype=torch.float32)
            for axis, count in enumerate(grid.shape)
        )
        slices += torch.tensor(steps[:, 3:] + 1.5, dtype=torch.float32)  # past the padding, and rounded by truncating
        places = slices[:, :, None, None] + (rows[:, None, :, None] + columns[:, None, None, :])
        places = places if bend is None else places.add_(bend)
        brightness = torch.from_numpy(palette.brightness)
        quarters = [self._materials_at(places, steps[:, :3] @ quarter) for quarter in _QUARTERS]
        mean = torch.stack([brightness.index_select(0, quarter) for quarter in quarters]).mean(0)
        tissues = torch.from_numpy(palette.tissues).index_select(0, self._materials_at(places, np.zeros(3)))
        return mean.view(grid.shape), tissues.view(grid.shape)

    def _materials_at(self, places: torch.Tensor, offset: np.ndarray) -> torch.Tensor:
        flat = torch.zeros(places[0].numel(), dtype=torch.int32)
        for along, shift, count in zip(places.flatten(1), offset.tolist(), self.materials.shape, strict=True):
            flat.mul_(count).add_((along + shift).clamp_(0, count - 1).int())
        return self.materials.view(-1).index_select(0, flat).int()
