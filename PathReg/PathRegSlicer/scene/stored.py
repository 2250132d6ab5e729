"""A comparison as a scene holds it: images in volume nodes, the rest as text in the module node."""

import base64
import json
import os
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import slicer
from slicer.i18n import tr as _

from PathRegLib.change.findings import GENERAL_KINDS, LESION_KINDS, ReviewState
from PathRegLib.errors import InputError
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.image import Image
from PathRegLib.io.transforms import read_transform, write_transform
from PathRegLib.report.volumes import parse_volumes, volume_records
from PathRegLib.workflows.findings_file import parse_review, review_text
from PathRegLib.workflows.layout import TRANSFORM
from PathRegLib.workflows.loading import parse_quality
from PathRegLib.workflows.results import Comparison, Run, load_result
from PathRegSlicer.scene import roles
from PathRegSlicer.scene.volumes import volume_image


def load_comparison(folder: str | os.PathLike[str]) -> Comparison:
    result = load_result(folder)
    if not isinstance(result, Comparison):
        raise InputError(
            _("{folder} holds a registration, not a comparison; load its files with Add Data.").format(folder=folder)
        )
    return result


class Stored:
    def __init__(self, node: slicer.vtkMRMLScriptedModuleNode) -> None:
        if int(node.GetAttribute(roles.MARK)) > roles.FORMAT:
            raise InputError(
                _("“{name}” was saved by a later PathReg; update the extension.").format(name=node.GetName())
            )
        self.node, record = node, json.loads(node.GetParameter("record"))
        self.grid = Grid(record["shape"], record["affine"])
        self.quality = parse_quality(record["quality"])
        self.run = Run(**record["run"] | {"notes": tuple(record["run"]["notes"])})
        self.identifiers = record["identifiers"]
        self.volumes = parse_volumes(record.get("volumes", {}))
        self.kind_set = LESION_KINDS if "kinds" in roles.optional_images(node) else GENERAL_KINDS
        self.has_regions = "zones" in roles.optional_images(node)

    @classmethod
    def write(cls, node: slicer.vtkMRMLScriptedModuleNode, comparison: Comparison, transform_file: Path) -> "Stored":
        """The transform node can be edited, so export needs its own copy, which also goes to `transform_file`."""
        grid = comparison.followup.grid
        record = {
            "shape": grid.shape,
            "affine": grid.affine.tolist(),
            "quality": asdict(comparison.quality),
            "run": asdict(comparison.run),
            "identifiers": comparison.identifiers,
            "volumes": volume_records(comparison.volumes),
        }
        write_transform(transform_file, comparison.transform)
        node.SetAttribute(roles.MARK, str(roles.FORMAT_WITHOUT_KINDS if comparison.kinds is None else roles.FORMAT))
        if present := [role for role in roles.OPTIONAL_IMAGES if getattr(comparison, role) is not None]:
            node.SetParameter(roles.OPTIONAL, " ".join(present))
        node.SetParameter("record", json.dumps(record))
        node.SetParameter("transform", base64.b64encode(transform_file.read_bytes()).decode())
        stored = cls(node)
        stored.state = comparison.review or ReviewState(comparison.findings)
        return stored

    @property
    def state(self) -> ReviewState:
        return parse_review(self.node.GetParameter("review"))

    @state.setter
    def state(self, state: ReviewState) -> None:
        self.node.SetParameter("review", review_text(state, self.grid))

    def image(self, role: str) -> Image:
        """A view of the node's voxels on the result's own grid. Slicer reverses the slices of a left-handed volume."""
        volume = self.node.GetNodeReference(role)
        image = volume_image(volume)
        for candidate in (image, image.cropped(np.s_[::-1, :, :])):
            if self.grid.matches(candidate.grid):
                return Image(candidate.array, self.grid)
        raise InputError(
            _("“{name}” has been moved or resampled, so its review cannot be used.").format(name=volume.GetName())
        )

    def optional_images(self) -> dict[str, Image]:
        return {role: self.image(role) for role in roles.optional_images(self.node)}

    def comparison(self) -> Comparison:
        """In its reviewed state."""
        with TemporaryDirectory() as scratch:
            Path(scratch, TRANSFORM).write_bytes(base64.b64decode(self.node.GetParameter("transform")))
            transform = read_transform(Path(scratch, TRANSFORM))
        images = {role: self.image(role) for role in roles.IMAGES} | self.optional_images()
        state = self.state
        return Comparison(
            transform,
            findings=state.kept,
            quality=self.quality,
            run=self.run,
            identifiers=self.identifiers,
            review=state,
            volumes=self.volumes,
            tre=None,
            **images,
        )
