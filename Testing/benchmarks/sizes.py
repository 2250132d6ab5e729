"""Time and memory of `pathreg compare` on one real pair, resampled to ever more voxels.

python -m Testing.benchmarks.sizes BASELINE FOLLOWUP
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from PathRegLib.geometry.image import Image
from Testing.benchmarks.timing import measure_pathreg

SHAPES = ((60, 128, 128), (176, 256, 256), (150, 512, 512), (300, 512, 512))


def write_resampled(source, shape, target):
    scan = sitk.ReadImage(source, sitk.sitkFloat32)
    reference = Image(np.zeros(shape, np.uint8), Image.from_sitk(scan).grid.resized(shape)).to_sitk()
    sitk.WriteImage(sitk.Resample(scan, reference, useNearestNeighborExtrapolator=True), target)


if __name__ == "__main__":
    print("| Voxels | Registration s | Command s | Peak GB |\n|---|---|---|---|")
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            baseline, followup, output = (Path(folder, name) for name in ("baseline.nrrd", "followup.nrrd", "out"))
            for source, target in zip(sys.argv[1:], (baseline, followup), strict=True):
                write_resampled(source, shape, target)
            ran = measure_pathreg("compare", baseline, followup, "-o", output, "--device", "cpu")
            if ran.status:
                sys.exit(ran.output)
            registration = json.loads((output / "result.json").read_bytes())["seconds"]["registration"]
        print(f"| {' x '.join(map(str, shape[::-1]))} | {registration:.1f} | {ran.seconds:.1f} | {ran.peak_gb:.2f} |")
