"""Time the Slicer module on a real pair, beside the command, on Slicer's libraries without its desktop.

    python -m Testing.benchmarks.slicer_module BASELINE FOLLOWUP [--pictures FOLDER]

Each step's time includes drawing both views, in software.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from PathRegLib.workflows.catalogue import PRESETS
from Testing.benchmarks.timing import measure_pathreg
from Testing.desktop import start


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", nargs=2)
    parser.add_argument("--pictures", type=Path, help="save the tutorial's pictures here")
    parser.add_argument("--preset", choices=PRESETS, default="general")
    options = parser.parse_args()
    desktop = start()

    def views():
        return np.hstack([desktop.render(name) for name in ("PathRegBaseline", "PathRegFollowup")])

    def timed(step, action, draw=True):
        started = time.perf_counter()
        result = action()
        if draw:
            views()
        print(f"| {step} | {time.perf_counter() - started:.2f} |", flush=True)
        return result

    def compare():
        panel.running.compare.click()
        desktop.wait_until(lambda: panel.running.job is None)

    with tempfile.TemporaryDirectory() as folder:
        command = measure_pathreg("compare", *options.scans, "-o", folder, "--preset", options.preset)
    print(f"| Step | Seconds |\n|---|---|\n| The command | {command.seconds:.2f} |")
    widget = timed("Module start-up", lambda: desktop.load_module("PathReg"), draw=False)
    panel = widget.panel

    from PathRegLib.io.scan import read_scan
    from PathRegSlicer.scene.volumes import add_volume

    for name, path in zip(("baseline", "followup"), options.scans, strict=True):
        panel.choices.nodes[name].setCurrentNode(add_volume(read_scan(path).image, name))
    panel.choices.lists["preset"].setCurrentIndex(list(PRESETS).index(options.preset))
    timed("Compare to overlays", compare)
    pictures = {"segments": views()}
    timed("Accept, and next finding", lambda: desktop.press("A"))
    timed("Previous finding", lambda: desktop.press("P"))
    for position in (95, 50):
        timed(f"Sensitivity {position}", lambda position=position: panel.findings.sensitivity.setValue(position))
    for index, name in ((1, "jacobian"), (3, "subtraction"), (0, "segments")):
        timed(f"Overlay {name}", lambda index=index: panel.display.overlay.setCurrentIndex(index))
        pictures[name] = views()
    if options.pictures:
        desktop.picture(widget, options.pictures / "panel.png")
        Image.fromarray(pictures["segments"]).save(options.pictures / "review.png", optimize=True)
        right_halves = [np.hsplit(pictures[name], 2)[1] for name in ("jacobian", "subtraction")]
        Image.fromarray(np.hstack(right_halves)).save(options.pictures / "overlays.png", optimize=True)


if __name__ == "__main__":
    main()
