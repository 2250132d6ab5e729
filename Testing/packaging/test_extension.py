import csv
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest

from Testing.made_packages import ROOT, copy_project, file_names, run, run_python_from, source_names
from Testing.made_pairs import head_pair, scans, write_scans

STAND_IN = Path(__file__).parent / "slicer_stand_in"
MODULES = "extension/lib/Slicer-5.12/qt-scripted-modules"
LICENCE = "extension/share/Slicer-5.12/qt-scripted-modules/PathReg/LICENSE"


def tool(name):
    found = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    assert found, f"These tests need {name}: pip install cmake"
    return found


def configure(source, build):
    # project() looks for compilers, which Slicer needs and the stand-in does not: any program will do.
    compilers = [
        f"-DCMAKE_{language}_COMPILER{setting}"
        for language in ("C", "CXX")
        for setting in (f"={tool('cmake')}", "_ID_RUN=ON", "_FORCED=ON")
    ]
    run(tool("cmake"), "-S", source, "-B", build, f"-DSlicer_DIR={STAND_IN}", *compilers)


def install(build, prefix):
    run(tool("cmake"), "--build", build)
    run(tool("cmake"), "--install", build, "--prefix", prefix)
    return prefix


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    configure(ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    return install(build, tmp_path_factory.mktemp("installed") / "Zoë's extensions")


def test_the_package_holds_the_module_the_library_and_the_licence_and_nothing_else(prefix):
    module = {f"{MODULES}/{name}" for name in source_names(ROOT / "PathReg")}
    library = {f"{MODULES}/PathRegLib/{name}" for name in source_names(ROOT / "PathRegLib")}
    assert file_names(prefix) == module | library | {LICENCE}
    for name in ("PathReg", "PathRegCheck"):
        assert {f"{MODULES}/{name}.py", f"{MODULES}/Resources/Icons/{name}.png"} <= module


def test_slicer_takes_each_script_at_the_top_of_the_package_for_a_module(prefix):
    for script in (prefix / MODULES).glob("*.py"):
        text = script.read_text(encoding="utf-8")
        assert f"class {script.stem}(ScriptedLoadableModule)" in text, script.name
        assert not text.startswith("#!"), script.name


def test_the_installed_tree_runs_a_comparison_by_itself(prefix, tmp_path):
    paths = write_scans(scans(head_pair()), tmp_path)
    run_python_from(prefix / MODULES, "-m", "PathRegLib", "compare", *paths, "-o", "result", cwd=tmp_path)
    findings = csv.DictReader((tmp_path / "result/lesions.csv").read_text(encoding="utf-8").splitlines())
    assert sorted(row["kind"] for row in findings) == ["brighter", "darker"]
    assert (tmp_path / "result/report.html").is_file()


def test_the_self_tests_are_registered_with_ctest(build):
    listed = run(tool("ctest"), "--no-tests=error", cwd=build)
    assert "py_PathReg " in listed and "py_PathRegCheck " in listed


def test_files_added_after_configuring_reach_the_package_and_litter_does_not(tmp_path):
    source = copy_project(tmp_path / "Slicer PathReg")
    configure(source, tmp_path / "build")
    wanted = {"PathRegLib/new/deep/weights 1.npz", "PathRegLib/new/CARD", "PathReg/PathRegSlicer/new/part.py"}
    litter = {"PathRegLib/new/__pycache__/part.cpython-312.pyc", "PathReg/Resources/.DS_Store"}
    for name in wanted | litter:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).touch()
    installed = file_names(install(tmp_path / "build", tmp_path / "installed") / MODULES)
    assert {name for name in wanted | litter if name.removeprefix("PathReg/") in installed} == wanted


@pytest.mark.parametrize("module", ["PathReg", "PathRegCheck"])
def test_each_installed_module_passes_its_self_test_from_that_tree(prefix, module):
    script = """
import sys
import Testing.desktop
Testing.desktop.MODULE_FOLDER = sys.argv[1]
sys.path.insert(0, sys.argv[1])
Testing.desktop.start().load_module(sys.argv[2])
import PathRegLib, PathRegSlicer, slicer
assert PathRegLib.__file__.startswith(sys.argv[1]) and str(PathRegSlicer.LIBRARY_ROOT) == sys.argv[1]
slicer.selfTests[sys.argv[2]]()
"""
    run(sys.executable, "-c", script, (prefix / MODULES).resolve(), module, cwd=ROOT)
