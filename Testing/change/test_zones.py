import numpy as np
import pytest

from PathRegLib.change.findings import NEW
from PathRegLib.change.measuring import measure_finding
from PathRegLib.change.zones import RIGHT, Zone, located
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image

OUTSIDE, WHITE, GREY, JUXTA, PERI, INFRA = Zone


@pytest.mark.parametrize(
    ("codes", "side", "region"),
    [
        ([INFRA, INFRA, PERI], "left", "infratentorial"),
        ([GREY + RIGHT, GREY + RIGHT, PERI], "right", "deep grey matter"),
        ([WHITE, JUXTA, JUXTA, GREY, PERI + RIGHT], "left", "periventricular"),
        ([WHITE, WHITE, JUXTA], "left", "juxtacortical"),
        ([WHITE, WHITE, INFRA, GREY], "left", "deep white matter"),
        ([OUTSIDE, OUTSIDE, INFRA + RIGHT], "right", "infratentorial"),
        ([OUTSIDE, OUTSIDE + RIGHT], "", "outside the brain"),
    ],
)
def test_a_findings_voxels_decide_its_region_and_side(codes, side, region):
    grid = Grid.axial((1, 1, len(codes) + 1), 1.0)
    zones = Image(np.array([[[*codes, PERI + RIGHT]]], np.uint8), grid)
    mask = np.array([[[True] * len(codes) + [False]]])
    finding = located(measure_finding(grid, NEW, tuple(slice(0, count) for count in grid.shape), mask, 1.0), zones)
    assert (finding.side, finding.region) == (side, region)
