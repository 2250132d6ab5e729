"""Small landmark sets, and their files."""

import numpy as np

from PathRegLib.geometry.landmarks import LandmarkPairs


def scattered(count=12, seed=0):
    return np.random.default_rng(seed).uniform(-60, 60, (count, 3)) + np.array([25, -40, 200])


def pairs_of(fixed, moving):
    return LandmarkPairs(tuple(f"P{number}" for number in range(len(fixed))), np.array(fixed), np.array(moving))


def write_table(path, points, header="l,p,s"):
    np.savetxt(path, points, delimiter=",", header=header, comments="")
    return str(path)
