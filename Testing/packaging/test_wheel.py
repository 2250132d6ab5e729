import sys

import pytest

from Testing.made_packages import ROOT, copy_project, file_names, run, run_python_from, source_names


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    # By default `build` makes the wheel from a source archive, so a file missing from either one shows.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, copy_project(folder / "source"))
    (wheel,) = folder.glob("*.whl")
    target = folder / "installed"
    run(sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile", "--target", target, wheel)
    return target


def test_the_wheel_holds_every_library_file_and_no_other_package(installed):
    assert file_names(installed / "PathRegLib") == source_names(ROOT / "PathRegLib"), "See package-data in pyproject"
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == {"PathRegLib", "bin"}


def test_the_installed_command_runs_the_demo_outside_the_checkout(installed, tmp_path):
    (command,) = (installed / "bin").iterdir()
    assert command.stem == "pathreg"
    run_python_from(installed, command, "demo", "-o", "demo", cwd=tmp_path)
    assert {"changes.seg.nrrd", "lesions.csv", "report.html"} <= file_names(tmp_path / "demo")
