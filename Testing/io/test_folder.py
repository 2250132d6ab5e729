import errno
import itertools
from pathlib import Path

import pytest

from PathRegLib.errors import InputError
from PathRegLib.io.folder import check_folder, set_result_aside, write_folder
from PathRegLib.io.manifest import file_checksum, write_manifest
from Testing.made_results import contents


def write(folder, **texts):
    writers = {name: lambda path, text=text: path.write_text(text) for name, text in texts.items()}
    write_folder(folder, writers, lambda: {"note": "first"})


def test_a_new_folder_gets_its_parents_and_ordinary_permissions(tmp_path):
    write(tmp_path / "visits" / "out", table="1")
    assert set(contents(tmp_path)) == {"visits", "visits/out", "visits/out/table", "visits/out/result.json"}
    assert (tmp_path / "visits" / "out").stat().st_mode == (tmp_path / "visits").stat().st_mode


def test_an_earlier_result_is_replaced_and_other_files_stay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scan").write_text("mine")
    write(Path(), table="1", stale="1", deleted="1")
    Path("deleted").unlink()
    write(Path(), table="2")
    assert contents(tmp_path) == {"scan": b"mine", "table": b"2", "result.json": Path("result.json").read_bytes()}


@pytest.mark.parametrize(
    ("name", "old", "new"), [("table", "1", "9"), ("extra", "1", "9"), ("result.json", "first", "x")]
)
def test_an_edited_result_is_not_replaced(tmp_path, name, old, new):
    write(tmp_path, table="1", extra="1")
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    before = contents(tmp_path)
    for attempt in (lambda: check_folder(tmp_path, ["table"]), lambda: write(tmp_path, table="2")):
        with pytest.raises(InputError, match=f"{name} has been changed"):
            attempt()
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("name", "text"), [("table", "mine"), ("result.json", "[1]"), ("result.json", '{"a": 1}')])
def test_a_foreign_file_with_one_of_our_names_is_kept(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name} is not part of a PathReg result"):
        write(tmp_path, table="2")
    assert not set_result_aside(tmp_path)
    assert contents(tmp_path) == {name: text.encode()}


@pytest.mark.parametrize("below", ["", "out"])
def test_a_file_is_no_folder(tmp_path, below):
    (tmp_path / "scan").touch()
    with pytest.raises(InputError, match="scan is a file"):
        check_folder(tmp_path / "scan" / below, [])


def test_checking_creates_nothing(tmp_path):
    check_folder(tmp_path / "new" / "out", ["table"])
    assert contents(tmp_path) == {}


def test_setting_aside_moves_only_the_result(tmp_path):
    write(tmp_path, table="1")
    (tmp_path / "scan").write_text("mine")
    result = {name: content for name, content in contents(tmp_path).items() if name != "scan"}
    assert contents(set_result_aside(tmp_path)) == result
    write(tmp_path, table="2")
    set_result_aside(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"scan", "earlier-result-1", "earlier-result-2"}
    assert not set_result_aside(tmp_path / "absent")


def test_a_manifest_cannot_claim_a_file_outside_its_folder(tmp_path):
    (tmp_path / "scan").write_text("mine")
    (tmp_path / "out").mkdir()
    write_manifest(tmp_path / "out", {}, {"../scan": file_checksum(tmp_path / "scan")})
    assert set(contents(set_result_aside(tmp_path / "out"))) == {"result.json"}
    assert (tmp_path / "scan").read_text() == "mine"


@pytest.mark.parametrize("target", ["earlier", "new/out"])
@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_while_writing_changes_nothing(tmp_path, target, failure, raised):
    def fail(path):
        path.write_text("half")
        raise failure

    write(tmp_path / "earlier", table="1")
    before = contents(tmp_path)
    with pytest.raises(raised):
        write_folder(tmp_path / target, {"table": Path.touch, "image": fail}, dict)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("moved", [False, True])
@pytest.mark.parametrize("step", range(6))
def test_an_interrupt_at_any_rename_restores_the_earlier_result(tmp_path, monkeypatch, step, moved):
    write(tmp_path, table="1", stale="1")
    before, rename, calls = contents(tmp_path), Path.rename, itertools.count()

    def interrupted(source, target):
        now = next(calls) == step
        if moved or not now:
            rename(source, target)
        if now:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(tmp_path, table="2", fresh="2")
    assert contents(tmp_path) == before
