"""Simulated MS follow-ups of real scans. They share no lesion or artefact code with the training simulator."""

import zlib

import numpy as np
import torch
from scipy import ndimage

from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.volume import Volume
from PathRegLib.networks.head import Tissue
from PathRegLib.similarity.anatomy import Anatomy
from PathRegLib.simulation.deformation import smooth_noise, voxel_points
from PathRegLib.simulation.followup import Visit, simulate_followup
from Testing.benchmarks.cases import read

LESIONS, APART_MM, THICK_MM = 12, 18, 5.0


def generator(path, seed):
    return np.random.default_rng([seed, zlib.crc32(path.parent.name.encode())])


def stable_pair(path, seed):
    """Moved, bent, shaded and imaged again, so that the slices fall elsewhere."""
    random = generator(path, seed)
    visit = Visit(
        degrees=random.uniform(2, 8),
        shift_mm=random.uniform(2, 8),
        warp_rms_mm=random.uniform(0.3, 1),
        warp_length_mm=random.uniform(20, 35),
        gamma=random.uniform(0.85, 1.2),
        noise=random.uniform(0.02, 0.04),
        interpolation_order=random.choice([1, 3]),
    )
    pair = simulate_followup(read(path), [], visit, int(random.integers(2**31)))
    return pair.baseline, pair.followup


def with_new_lesions(scan, random):
    """The scan with ellipsoids of 4 to 9 mm in its white matter, 25 to 60% brighter at their peak, and their mask."""
    tissues = Tissues.of(Anatomy.of(Volume.from_image(scan, torch.device("cpu"))).volume)
    white = tissues.shares[Tissue.WHITE_MATTER].numpy() > 0.7
    white &= tissues.scan.values.numpy() < 1.15 * np.nanmedian(tissues.scan.values.numpy()[white])
    grid, array, truth, centres = scan.grid, scan.array.copy(), np.zeros(scan.grid.shape, bool), []
    for centre in tissues.scan.grid.to_points(random.permutation(np.argwhere(white))):
        if len(centres) == LESIONS:
            break
        if not grid.contains(centre) or any(np.linalg.norm(centre - other) < APART_MM for other in centres):
            continue
        centres.append(centre)
        box = grid.box_around(centre + 9 * (2 * np.argwhere(np.ones((2, 2, 2))) - 1))
        part, stretch = grid.cropped(box), np.exp(0.15 * random.normal(size=3))
        fine = part.resized(np.multiply(part.shape, 4).tolist())
        radii = random.uniform(4, 9) / 2 * stretch / stretch.prod() ** (1 / 3)
        inside = np.linalg.norm((voxel_points(fine) - centre) / radii, axis=-1) < 1
        share = inside.reshape(np.ravel([part.shape, (4, 4, 4)], "F")).mean(axis=(1, 3, 5))
        share = ndimage.gaussian_filter(share, 0.5 / grid.spacing)
        share /= share.max()
        array[box] += share * random.uniform(0.25, 0.6) * np.median(array[box][share > 0.3])
        truth[box] |= share > 0.5
    return scan.with_array(array), scan.with_array(truth)


def noisy(scan, random):
    sigma = 0.08 * np.median(scan.array[scan.array > scan.array.mean()])
    real, imaginary = sigma * random.standard_normal((2, *scan.grid.shape), dtype=np.float32)
    return scan.with_array(np.hypot(scan.array + real, imaginary))


def shaded(scan, random):
    return scan.with_array(scan.array * np.exp(0.25 * smooth_noise(scan.grid, 70, random)))


def ghosted(scan, random):
    """Every fourth line of k-space loses 30%, which gives three ghosts of 8% each."""
    axis = random.choice([1, 2])
    lines = np.fft.fft(scan.array, axis=axis)
    np.moveaxis(lines, axis, 0)[2::4] *= 0.7
    return scan.with_array(np.abs(np.fft.ifft(lines, axis=axis)).astype(np.float32))


def thickened(scan, random):
    grid = scan.grid.coarsened((THICK_MM, *scan.grid.spacing[1:]))
    return Image(Volume.from_image(scan, torch.device("cpu")).resized(grid).values.numpy(), grid)


SPOILERS = {"noise": noisy, "bias": shaded, "ghosting": ghosted, "thick slices": thickened}
