"""Time `pathreg capture`, and give elastix and greedy a subset of the same trials.

    python -m Testing.benchmarks.capture FIXED [MOVING] [--peers elastix greedy] [--peer-python PYTHON] [OPTION ...]

Further options, such as --truth or --plain, go to `pathreg capture`. The peers' Python needs PathReg's dependencies.
"""

import argparse
import csv
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from Testing.benchmarks.followups import print_row
from Testing.benchmarks.timing import measure

COLUMNS = ("Tool", "Trials", "Successes", "By headers", "Median mm", "Worst mm", "Median trial s", "Command s")


def score(python, *arguments):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "out")
        ran = measure(python, "-m", "PathRegLib", "capture", *arguments, "-o", folder)
        if ran.status:
            raise RuntimeError(ran.output)
        summary = json.loads((folder / "result.json").read_text())["capture"]
        seconds = median(
            float(row["seconds"]) for row in csv.DictReader((folder / "trials.csv").read_text().splitlines())
        )
    keys = "trials", "successes", "successes_by_headers", "median_after_mm", "max_after_mm"
    return [*("gave up" if summary[key] is None else summary[key] for key in keys), seconds, ran.seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scans", nargs="+")
    parser.add_argument("--trials", default="450", help="for PathReg; default: %(default)s")
    parser.add_argument("--subset", default="10", help="trials that every tool gets; default: %(default)s")
    parser.add_argument("--peers", nargs="*", choices=["elastix", "greedy"], default=[])
    parser.add_argument("--peer-python", default=sys.executable, help="the interpreter that has the peers")
    options, further = parser.parse_known_args()
    shared = [*options.scans, *further, "--device", "cpu", "--trials"]

    print_row(*COLUMNS)
    print_row(*["---"] * len(COLUMNS))
    for count in dict.fromkeys([options.trials, *[options.subset] * bool(options.peers)]):
        print_row("pathreg", *score(sys.executable, *shared, count))
    for peer in options.peers:
        function = f"Testing.benchmarks.rigid_peers:{peer}"
        print_row(peer, *score(options.peer_python, *shared, options.subset, "--function", function))


if __name__ == "__main__":
    main()
