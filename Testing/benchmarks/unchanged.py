"""Compare real scans with themselves, moved, rescaled and re-noised. Every finding is false.

python -m Testing.benchmarks.unchanged SCAN [SCAN ...]
"""

import sys

import numpy as np
import SimpleITK as sitk

from PathRegLib import compare
from PathRegLib.geometry.image import Image


def variants(scan):
    image = Image.from_sitk(scan)
    motion = sitk.Euler3DTransform(image.grid.centre.tolist(), 0.07, -0.04, np.radians(6), (3, -4, 5))
    moved = sitk.Resample(scan, motion, sitk.sitkLinear, 0)
    values = image.array - image.array.min()
    values /= np.median(values[values > values.mean()])
    noise = np.random.default_rng(0).normal(0, 0.03, values.shape)
    recontrasted = image.with_array((500 * (values**0.7 + noise)).astype(np.float32)).to_sitk()
    return {
        "baseline moved": (moved, scan),
        "follow-up moved": (scan, moved),
        "contrast and noise": (scan, recontrasted),
        "both": (recontrasted, moved),
    }


if __name__ == "__main__":
    counts = []
    for path in sys.argv[1:]:
        for name, pair in variants(sitk.ReadImage(path, sitk.sitkFloat32)).items():
            findings = compare(*pair).findings
            counts.append(len(findings))
            print(path, name, [f"{found.size:.0f} mm³ at {found.confidence:.2f}" for found in findings], flush=True)
    print(f"{counts.count(0)} of {len(counts)} pairs have no findings")
