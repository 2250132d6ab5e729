import numpy as np
import pytest
import torch

from PathRegLib import InputError, compare
from PathRegLib.registration.pair import Pair
from PathRegLib.workflows.devices import run_on
from Testing.made_pairs import head_comparison, head_pair, scans


def failing_on(device_type, error):
    def job(device, notes):
        if device.type == device_type:
            raise error
        return device.type, notes

    return job


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "empty_cache", lambda: None)


def test_a_gpu_with_too_little_memory_finishes_on_the_cpu_and_says_so(gpu, monkeypatch):
    make_pair = Pair.of

    def short_of_memory(fixed, moving, device, *masks):
        if device.type == "cuda":
            raise torch.cuda.OutOfMemoryError("CUDA out of memory.")
        return make_pair(fixed, moving, device, *masks)

    monkeypatch.setattr(Pair, "of", short_of_memory)
    result = compare(*scans(head_pair()), device="cuda")
    assert result.run.settings["device"] == "cpu"
    assert result.run.notes == ("The GPU had too little memory, so the work ran on the CPU.",)
    np.testing.assert_array_equal(result.evidence.array, head_comparison().evidence.array)


@pytest.mark.parametrize("message", ["CUDA error: no kernel image is available", "cuFFT error: CUFFT_INTERNAL_ERROR"])
def test_a_faulty_gpu_gives_way_to_the_cpu(gpu, message):
    device, notes = run_on("auto", failing_on("cuda", RuntimeError(message)))
    assert device == "cpu"
    assert "could not be used" in notes[0]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_other_errors_are_not_hidden(gpu, device):
    with pytest.raises(RuntimeError, match="shapes differ"):
        run_on(device, failing_on(device, RuntimeError("shapes differ")))


@pytest.mark.parametrize("asked, used", [("auto", "cuda"), ("cpu", "cpu")])
def test_a_gpu_is_used_unless_the_cpu_is_asked_for(gpu, asked, used):
    assert run_on(asked, lambda device, _: device.type) == used


def test_asking_for_a_missing_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA GPU"):
        run_on("cuda", lambda *_: None)


@pytest.mark.parametrize("allocate", [np.empty, torch.empty])
def test_running_out_of_main_memory_ends_in_one_sentence(allocate):
    with pytest.raises(InputError, match="too little free memory"):
        run_on("cpu", lambda *_: allocate(2**56))
