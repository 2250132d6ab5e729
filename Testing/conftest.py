import numpy as np
import pytest
import torch
from hypothesis import settings
from scipy.spatial.transform import Rotation

from PathRegLib.geometry.grid import Grid, make_affine

torch.set_num_threads(1)  # these scans are too small to gain from threads, which crawl on a busy machine
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture
def grid():
    """Rotated, anisotropic and off-centre, so that a mix-up of axes cannot pass."""
    rotation = Rotation.from_euler("xyz", (12, -20, 31), degrees=True).as_matrix()
    return Grid.axial((14, 22, 18), (2.5, 0.9, 1.3)).moved(make_affine(rotation, np.array([-41.0, 87.0, 260.0])))
