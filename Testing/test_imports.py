import subprocess
import sys
from pathlib import Path

from Testing.made_pairs import head_comparison

WITHOUT_TORCH = """
import importlib, pkgutil, sys

sys.modules["torch"] = None  # importing it now fails, as where it is not installed

import PathRegLib.io, PathRegLib.report
from PathRegLib import compare, load_result, register
from PathRegLib.change.cutting import Cutter
from PathRegLib.cli.arguments import build_parser
from PathRegLib.io.scan import read_scan
from PathRegLib.workflows.catalogue import METHODS, PRESETS

for package in (PathRegLib.io, PathRegLib.report):
    for module in pkgutil.iter_modules(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)
assert PRESETS["general"].method in METHODS and build_parser().format_help()

result = load_result(sys.argv[1])
grid = read_scan(sys.argv[1] + "/followup.nrrd").image.grid
assert abs(result.transform.unmap_points(result.transform.map_points(grid.centre)) - grid.centre).max() < 1e-3
assert len(Cutter(result.evidence, result.difference).findings()) == 2
result.save(sys.argv[2])
"""

HELP = """
import sys

import PathRegLib.cli.main

PathRegLib.cli.main.build_parser().format_help()
assert not {"torch", "SimpleITK", "scipy"} & set(sys.modules)
"""


def run_python(script, *arguments):
    root = Path(__file__).parents[1]
    run = subprocess.run([sys.executable, "-c", script, *arguments], cwd=root, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_tables_reading_loading_point_mapping_and_cutting_need_no_torch(tmp_path):
    head_comparison().save(tmp_path / "result")
    run_python(WITHOUT_TORCH, tmp_path / "result", tmp_path / "copy")


def test_the_help_loads_no_heavy_library():
    run_python(HELP)
