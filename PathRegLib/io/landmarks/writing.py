"""Landmarks as a 3D Slicer point list."""

import json
import os
from pathlib import Path

import numpy as np

from PathRegLib.errors import InputError
from PathRegLib.geometry.landmarks import Landmarks

_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#"
)


def write_landmarks(path: str | os.PathLike[str], landmarks: Landmarks) -> None:
    """Write a new .mrk.json file; one that exists is never replaced."""
    path = Path(path)
    if not path.name.lower().endswith(".mrk.json"):
        raise InputError(f"{path} must end in .mrk.json, by which 3D Slicer knows a point list.")
    if os.path.lexists(path):
        raise InputError(f"{path} exists and will not be replaced; move it or choose another name.")
    content = _markups(landmarks)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("xb")
        try:
            with file:
                file.write(content)
        except BaseException:
            path.unlink()
            raise
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


def _markups(landmarks: Landmarks) -> bytes:
    points = [
        {"label": label, "position": point.round(6).tolist()}
        if np.isfinite(point).all()
        else {"label": label, "positionStatus": "undefined"}
        for label, point in zip(landmarks.labels, landmarks.points, strict=True)
    ]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "coordinateUnits": "mm", "controlPoints": points}
    return json.dumps({"@schema": _SCHEMA, "markups": [markup]}).encode() + b"\n"
