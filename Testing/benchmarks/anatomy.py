"""Score the anatomy network on scans that have a brain or ventricle mask beside them, and show what the checks see.

python -m Testing.benchmarks.anatomy SCAN [SCAN ...]
"""

import sys
from pathlib import Path

import torch

from PathRegLib.change.ms.suitability import contrasts
from PathRegLib.change.ms.tissues import BRAIN, Tissues
from PathRegLib.geometry.volume import Volume
from PathRegLib.io.scan import read_mask, read_scan
from PathRegLib.networks.head import Tissue
from PathRegLib.similarity.anatomy import Anatomy

MASKS = {"brain": (*BRAIN, Tissue.VENTRICLES, Tissue.FLUID), "ventricles": (Tissue.VENTRICLES,)}

if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        scan = read_scan(path).image
        tissues = Tissues.of(Anatomy.of(Volume.from_image(scan, torch.device("cpu"))).volume)
        belief = tissues.share(*BRAIN).values
        figures = {"ml": tissues.millilitres(*BRAIN), "belief": belief[belief > 0.2].mean()}
        figures |= dict(zip(("cortex", "fluid"), contrasts(tissues), strict=True))
        for name, group in MASKS.items():
            if (file := path.with_name(f"{name}.nii.gz")).exists() and (mask := read_mask(file)).grid.matches(
                scan.grid
            ):
                found = tissues.shares_on(mask.grid, [group])[0].numpy() > 0.5
                figures[f"{name} Dice"] = 2 * (found & mask.array).sum() / (found.sum() + mask.array.sum())
        print(path.parent.name, path.name, *(f"{name} {value:.2f}" for name, value in figures.items()), flush=True)
