import json
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from PathRegLib.errors import InputError
from PathRegLib.networks.loading import networks_of, weights_of
from PathRegLib.networks.model import FORMAT, Model, load_model

CPU = torch.device("cpu")
STORED = Path(__file__).with_name("format_1.npz")


def build():
    return nn.Conv3d(1, 2, 1)


def test_a_stored_model_of_format_1_still_runs():
    model = load_model(STORED, "tiny")
    assert (model.name, model.card) == ("tiny 561d2e97", {"steps": 3})
    outputs = [network(torch.ones(1, 1, 1, 1, 1)).flatten().tolist() for network in networks_of(model, build, CPU)]
    assert outputs == [[1.5, 2.5], [3.5, 4.5]]


def test_an_ensemble_loads_back_in_order(tmp_path):
    networks = [build() for _ in range(12)]
    model = Model("tiny", tuple(map(weights_of, networks)), {"note": "é"})
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert (loaded.name, loaded.card, len(list(tmp_path.iterdir()))) == (model.name, model.card, 1)
    for network, copy in zip(networks, networks_of(loaded, build, CPU), strict=True):
        assert torch.equal(network.weight, copy.weight) and not copy.training


def test_a_failed_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    (path := tmp_path / "m").write_text("earlier")
    monkeypatch.setattr(np, "savez", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        load_model(STORED).save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "earlier"


def test_a_cut_or_altered_file_is_refused_or_reads_unchanged(tmp_path):
    content, name, path = STORED.read_bytes(), load_model(STORED).name, tmp_path / "m.npz"
    for at in range(len(content)):
        for damaged in (content[:at], content[:at] + bytes([content[at] ^ 0x41]) + content[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert load_model(path).name == name
            except InputError as error:
                assert "m.npz" in str(error)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda file: np.savez(file, header=json.dumps({"format": FORMAT + 1})), "newer PathReg"),
        (lambda file: np.savez(file, weights=np.ones(3)), "not a PathReg model"),
        (lambda file: np.savez(file, header=np.array({}, object)), "not a PathReg model"),
        (lambda file: np.save(file, np.ones(3)), "not a PathReg model"),
        (lambda file: torch.save(build().state_dict(), file), "not a PathReg model"),
        (lambda file: file.write(STORED.read_bytes()), "for the method tiny, not for other"),
    ],
)
def test_newer_and_foreign_files_are_refused(tmp_path, write, cause):
    with (tmp_path / "m").open("wb") as file:
        write(file)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "m", "other")


@pytest.mark.parametrize(("bias", "cause"), [(np.ones(3), "do not fit"), (np.array([1, np.nan]), "damaged")])
def test_unusable_weights_are_refused(bias, cause):
    with pytest.raises(InputError, match=cause):
        networks_of(Model("tiny", (weights_of(build()) | {"bias": bias},), {}), build, CPU)
