"""Where in the brain a finding lies. In an image of zones, a voxel holds its `Zone`, plus `RIGHT` on that side."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from PathRegLib.change.findings import Finding
from PathRegLib.geometry.image import Image

RIGHT = 8


class Zone(IntEnum):
    """The juxtacortical and periventricular zones are thin bands along the cortex and the ventricles."""

    OUTSIDE = 0
    DEEP_WHITE_MATTER = 1
    DEEP_GREY_MATTER = 2
    JUXTACORTICAL = 3
    PERIVENTRICULAR = 4
    INFRATENTORIAL = 5


# In the order in which they are reported.
REGIONS = {
    Zone.PERIVENTRICULAR: "periventricular",
    Zone.JUXTACORTICAL: "juxtacortical",
    Zone.INFRATENTORIAL: "infratentorial",
    Zone.DEEP_WHITE_MATTER: "deep white matter",
    Zone.DEEP_GREY_MATTER: "deep grey matter",
    Zone.OUTSIDE: "outside the brain",
}


def located(finding: Finding, zones: Image | None) -> Finding:
    """With its region and side, if there are zones. Voxels outside the brain have no say in either."""
    if zones is None:
        return finding
    codes = zones.array[finding.box][finding.mask]
    codes = codes[codes % RIGHT != Zone.OUTSIDE]
    if not codes.size:
        return replace(finding, region=REGIONS[Zone.OUTSIDE], side="")
    side = "right" if np.mean(codes >= RIGHT) > 0.5 else "left"
    return replace(finding, region=REGIONS[_zone_of(codes % RIGHT)], side=side)


def _zone_of(voxels: np.ndarray) -> Zone:
    filled = (zone for zone in (Zone.INFRATENTORIAL, Zone.DEEP_GREY_MATTER) if np.mean(voxels == zone) > 0.5)
    touched = (zone for zone in (Zone.PERIVENTRICULAR, Zone.JUXTACORTICAL) if zone in voxels)
    return next(filled, next(touched, Zone.DEEP_WHITE_MATTER))
