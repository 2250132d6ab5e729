"""From a difference image to the belief that each region changed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from PathRegLib.change.difference import Difference
from PathRegLib.geometry.grid import Box
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.morphology import (
    closed,
    connected_parts,
    local_maximum,
    nested_box,
    reach_in_voxels,
    widened_box,
)

_CANDIDATE_SIGMAS = 3.0
_LEAST_MASS = 25.0  # cubic units times sigmas
_MOST_CANDIDATES = 150  # of each sign, strongest first
_LEAST_BELIEF = 0.05
_EVEN_SCORE = 4.0  # the score that earns a confidence of one half


@dataclass(frozen=True, eq=False)
class _Candidate:
    """Connected voxels that stray more than `sigmas` to one side, inside a box with room for their surroundings."""

    sign: int
    sigmas: float
    box: Box
    seed: np.ndarray


class RegionJudge:
    """Finds the regions that stand out, outlines them and gives each a confidence."""

    def __init__(self, difference: Difference, unit_mm: float) -> None:
        self.grid = difference.smooth.grid
        self.change, self.followup, self.core, self.surprise = (
            part.to_image().array
            for part in (
                difference.smooth,
                difference.followup,
                difference.core,
                difference.smooth.with_values(difference.smooth.values / difference.expected.values),
            )
        )
        self.voxel_units = self.grid.voxel_size / unit_mm ** len(self.grid.spanned_axes)
        self.rim, self.gap, self.ring = (reach_in_voxels(self.grid, units * unit_mm) for units in (1.5, 2, 4.5))
        outer = np.abs(self.surprise.ravel()[::11][self.core.ravel()[::11] < 0.5])
        # Around the main organ, fat, flow and motion make large differences common; a finding must outdo them.
        self.outer_unrest = max(1.0, np.percentile(np.r_[0, outer[np.isfinite(outer)]], 97) / 1.2)

    def evidence(self) -> Image:
        """Each region holds its confidence; all else is 0."""
        evidence = np.zeros(self.grid.shape, np.float32)
        whole = tuple(slice(0, count) for count in self.grid.shape)
        queue = [
            *self._candidates(1, _CANDIDATE_SIGMAS, whole, True),
            *self._candidates(-1, _CANDIDATE_SIGMAS, whole, True),
        ]
        for candidate in queue:
            region = self._outline(candidate)
            belief = self._belief(candidate, region)
            if belief >= _LEAST_BELIEF:
                np.maximum(
                    evidence[candidate.box], _without_specks(region) * np.float32(belief), out=evidence[candidate.box]
                )
            if belief < 0.5:  # a lesion may be joined to a sprawling artefact
                queue += self._candidates(candidate.sign, 1.6 * candidate.sigmas, candidate.box, candidate.seed)
        return Image(evidence, self.grid)

    def _candidates(self, sign: int, sigmas: float, box: Box, within: np.ndarray | bool) -> Iterator[_Candidate]:
        surprise = self.surprise[box]
        standing = (surprise > sigmas if sign > 0 else surprise < -sigmas) & within
        if not standing.any():
            return
        labels, count = ndimage.label(standing)
        mass = np.bincount(labels[standing], np.abs(surprise[standing]) - sigmas + 1, count + 1) * self.voxel_units
        parts = ndimage.find_objects(labels)
        for label in np.argsort(-mass, kind="stable")[: min(_MOST_CANDIDATES, (mass >= _LEAST_MASS).sum())]:
            part = parts[label - 1]
            tight = nested_box(box, part)
            roomy = widened_box(tight, self.rim + self.ring, self.grid.shape)
            margins = [(a.start - b.start, b.stop - a.stop) for a, b in zip(tight, roomy, strict=True)]
            yield _Candidate(sign, sigmas, roomy, np.pad(labels[part] == label, margins))

    def _outline(self, candidate: _Candidate) -> np.ndarray:
        """At half the nearby peak, where a blurred edge truly lies, with narrow gaps closed."""
        change = np.nan_to_num(candidate.sign * self.change[candidate.box])
        low, high = np.percentile(change[candidate.seed], (50, 70))
        level = np.clip(local_maximum(change * candidate.seed, self.gap), 0.6 * low, high) / 2
        region = local_maximum(candidate.seed, self.rim) & (change > level)
        return closed(region, self.gap) & (change > 0)

    def _belief(self, candidate: _Candidate, region: np.ndarray) -> float:
        box, sign = candidate.box, candidate.sign
        surprise = self.surprise[box]
        around = np.abs(surprise[local_maximum(region, self.ring) & ~local_maximum(region, self.rim)])
        seen = around[np.isfinite(around)]
        if not len(seen):
            return 0.0
        strength = np.percentile(sign * surprise[candidate.seed], 75)
        unrest = max(1.0, np.percentile(seen, 80) / 1.1)
        size = (region.sum() * self.voxel_units / 100) ** 0.15
        outside = 1 - np.clip((self.core[box][region].mean() - 0.4) / 0.5, 0, 1)
        novelty = 0.6 + 0.4 * self._novelty(candidate, region)
        score = strength / unrest * size * novelty * len(seen) / len(around) / self.outer_unrest**outside
        return float(score**4 / (score**4 + _EVEN_SCORE**4))

    def _novelty(self, candidate: _Candidate, region: np.ndarray) -> float:
        """The share of the change that no intensity nearby in the other scan could explain, as a moved edge would."""
        later = np.nan_to_num(self.followup[candidate.box])
        earlier = later - np.nan_to_num(self.change[candidate.box])
        bright, dark = (later, earlier) if candidate.sign > 0 else (earlier, later)
        beyond = np.maximum(bright - local_maximum(dark, self.gap), -local_maximum(-bright, self.gap) - dark)
        return float(np.clip(2 * beyond[region].clip(min=0).sum() / (bright - dark)[region].sum(), 0, 1))


def _without_specks(region: np.ndarray) -> np.ndarray:
    """Crumbs of an outline would count as findings of their own."""
    kept, least = np.zeros_like(region), 0.1 * region.sum()
    for box, part in connected_parts(region):
        kept[box] |= part & (part.sum() >= least)
    return kept
