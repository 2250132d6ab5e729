import numpy as np

from PathRegLib.change.core import core_of
from PathRegLib.geometry.grid import Grid
from Testing.made_geometry import points_of, volume

GRID = Grid.axial((44, 44, 44), 2.5)
RADIUS = np.linalg.norm(points_of(GRID) - GRID.centre, axis=-1)


def test_the_core_is_the_brain_with_its_cavities_and_without_the_scalp():
    scan = volume(((RADIUS > 8) & (RADIUS < 36)) | ((RADIUS > 43) & (RADIUS < 48)), GRID)
    core = core_of(scan, scan, 1).values.numpy()
    assert core[RADIUS < 33].all()
    assert not core[RADIUS > 40].any()


def test_without_thick_tissue_everything_is_core():
    shell = volume((RADIUS > 43) & (RADIUS < 47), GRID)
    assert core_of(shell, shell, 1).values.all()
