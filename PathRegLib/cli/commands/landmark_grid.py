"""`pathreg landmark-grid`."""

from typing import Any

from PathRegLib.cli.landmark_options import add_spacing
from PathRegLib.cli.values import number


def declare(commands: Any) -> None:
    command = commands.add_parser("landmark-grid", help="place evenly spaced landmarks inside a mask")
    command.set_defaults(run=run)
    command.add_argument("mask", metavar="MASK", help="a mask, label image or segmentation")
    command.add_argument("-o", "--output", required=True, metavar="FILE", help="the new .mrk.json file")
    command.add_argument("--step", type=number, default=20.0, metavar="MM", help="default: %(default)g")
    command.add_argument("--label", type=int, metavar="N", help="default: every marked voxel")
    add_spacing(command)


def run(options: dict[str, Any]) -> str:
    from PathRegLib.io.landmarks.writing import write_landmarks
    from PathRegLib.workflows.landmark_grid import landmark_grid

    path = options.pop("output")
    landmarks = landmark_grid(**options)
    write_landmarks(path, landmarks)
    return f"Landmarks: {len(landmarks.points)}, {options['step']:g} mm apart\nPoint list: {path}"
