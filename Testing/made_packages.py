"""Copies of the project to package, and commands that run without the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = ("CMake", "CMakeLists.txt", "LICENSE", "PathReg", "PathRegLib", "README.md", "pyproject.toml")


def copy_project(folder):
    """Build tools write into the source tree, and what an earlier build left there could hide a missing file."""
    folder.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


def file_names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def source_names(folder):
    """The files under a folder that users must receive."""
    return {
        name
        for name in file_names(folder)
        if not any(part.startswith(".") or part in ("__pycache__", "CMakeLists.txt") for part in name.split("/"))
    }


def run(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def run_python_from(tree, *arguments, cwd):
    """With -S no .pth file is read, so an editable install of the checkout cannot supply what the tree lacks."""
    dependencies = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    settings = {"PYTHONPATH": os.pathsep.join([str(tree), *dependencies]), "OMP_NUM_THREADS": "1"}
    return run(sys.executable, "-S", "-B", *arguments, cwd=cwd, env=os.environ | settings)
