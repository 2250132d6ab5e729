"""Made-up lesions, and a method that reports them, for the tests of everything that follows detection."""

from dataclasses import replace

import numpy as np

from PathRegLib.change.cutting import Cutter
from PathRegLib.change.findings import ENLARGING, NEW, RESOLVED
from PathRegLib.change.method import Changes
from PathRegLib.change.zones import RIGHT, Zone
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.transform import Transform
from Testing.made_results import RUN, make_comparison

GRID = Grid.axial((8, 24, 24), (2, 1, 1))
CAUTION = "The two scans differ much in contrast."
VOLUMES = {"brain": (1200.0, 1188.0), "ventricles": (30.0, 31.5)}

NEW_BOX, RIM_BOX = np.s_[3:5, 2:6, 14:18], np.s_[3:5, 6:8, 14:18]  # they touch
FAINT_BOX, MISSED_BOX = np.s_[0:2, 2:5, 2:5], np.s_[4:7, 15:21, 3:9]
LISTED = [("new", "left", "periventricular"), ("enlarging", "left", "deep white matter")]


def made_changes(grid=GRID):
    """The rim is darker, so that its kind cannot come from the sign. The missed lesion has no evidence."""
    evidence, difference = np.zeros((2, *grid.shape), np.float32)
    kinds, zones = np.zeros(grid.shape, np.uint8), np.full(grid.shape, Zone.DEEP_WHITE_MATTER, np.uint8)
    difference += 0.5
    difference[MISSED_BOX] = -20
    for box, kind, belief, offset in (
        (NEW_BOX, NEW, 0.9, 20),
        (RIM_BOX, ENLARGING, 0.7, -5),
        (FAINT_BOX, RESOLVED, 0.3, -8),
    ):
        evidence[box], difference[box], kinds[box] = belief, offset, kind.label
    zones[:, 2], zones[:, 20], zones[:2] = Zone.PERIVENTRICULAR, Zone.JUXTACORTICAL, Zone.INFRATENTORIAL
    zones[..., :12] += RIGHT
    evidence, difference, kinds, zones = (Image(array, grid) for array in (evidence, difference, kinds, zones))
    return Changes(evidence, difference, kinds, zones, VOLUMES, (CAUTION,), "made-up 1")


def make_lesion_comparison(grid=GRID):
    changes = made_changes(grid)
    images = {name: getattr(changes, name) for name in ("evidence", "difference", "kinds", "zones")}
    run = replace(RUN, model=changes.model, notes=changes.notes)
    return replace(make_comparison(grid), findings=Cutter(**images).findings(), run=run, volumes=VOLUMES, **images)


def places(findings):
    return [(finding.kind.name, finding.side, finding.region) for finding in findings]


class MadeUpMethod:
    def __init__(self, model):
        self.model = model

    def check(self, pair, names):
        pass

    def align(self, pair, settings, progress):
        return Transform()

    def detect(self, pair, transform, progress):
        return made_changes(pair.grid)
