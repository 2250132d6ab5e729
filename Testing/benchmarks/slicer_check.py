"""Time PathReg Check's update while a point is dragged, on Slicer's libraries without its desktop.

    python -m Testing.benchmarks.slicer_check [--pairs 300]

An update is the processor time from moving a point to the new table, figures and error lines, with the panel painted.
Drawing the slice views is left out, since that is the graphics card's work in Slicer.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from Testing.desktop import start

_STEPS = 30
_MISSES_MM = {"good": 0.5, "poor": 8.0}  # a poor alignment also tries the eight mix-ups


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pairs", type=int, default=300)
    count = parser.parse_args().pairs
    desktop = start()
    from Testing.module.made_checks import KINDS, add_case

    panel = desktop.load_module("PathRegCheck").panel

    def update(points, step):
        shown, started = panel.results.measurement, time.process_time()
        points.SetNthControlPointPositionWorld(0, *np.add(points.GetNthControlPointPositionWorld(0), step))
        desktop.process_events()
        desktop.process_events()  # painting follows the update
        assert panel.results.measurement is not shown and len(panel.results.measurement.rows) == count
        return 1000 * (time.process_time() - started)

    rows, boards = ["| Transform | Alignment | Applied | Median, ms | Slowest, ms |", "|---|---|---|---|---|"], {}
    for kind in KINDS:
        for alignment, miss_mm in _MISSES_MM.items():
            desktop.scene.Clear(False)
            with tempfile.TemporaryDirectory() as folder:
                case = add_case(Path(folder), kind, count, miss_mm=miss_mm)
            panel.choices.choose(case)
            desktop.wait_until(lambda: panel.results.measurement)
            for applied in (False, True):
                for role in ("moving", "moving_points") * applied:
                    case[role].SetAndObserveTransformNodeID(case["transform"].GetID())
                panel.results.list.table.setCurrentCell(0, int(applied))
                desktop.process_events()
                times = [update(case[("fixed_points", "moving_points")[n % 2]], (0.1, 0, 0)) for n in range(_STEPS)]
                rows.append(f"| {kind} | {alignment} | {applied} | {np.median(times):.0f} | {max(times):.0f} |")
            started = time.process_time()
            panel.views.set_checkerboard(6)
            boards[kind] = round(1000 * (time.process_time() - started))
    print(*rows, f"\nOne checkerboard slice, ms: {boards}", sep="\n")


if __name__ == "__main__":
    main()
