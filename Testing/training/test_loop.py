import numpy as np
import pytest
import torch
from torch import nn

from PathRegLib.errors import InputError
from PathRegLib.training import loop, pace
from PathRegLib.training.loop import Schedule, fit
from PathRegLib.training.optimiser import Optimiser


def run(schedule, checkpoint=None, dies_at=2):
    torch.manual_seed(0)
    network = nn.Linear(8, 8)

    def loss(random, done):
        if done >= dies_at:
            raise KeyboardInterrupt
        inputs = torch.randn(16, 8) * random.uniform(0.5, 1)
        return (network(inputs) - inputs).square().mean()

    return network, fit(network, loss, schedule, checkpoint)


def test_the_loop_learns():
    network, _ = run(Schedule(200, 0.05))
    assert not network.training and torch.allclose(network.weight, torch.eye(8), atol=0.02)


def test_the_rate_warms_up_holds_and_cools():
    rates = [Schedule(1000, 0.5).rate_at(step) for step in range(1000)]
    assert 0 < rates[0] < 0.02 and rates[300] == max(rates) == 0.5 and 0 < rates[-1] < 0.001


def test_a_run_that_dies_within_a_step_resumes_from_its_last_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        run(Schedule(10), tmp_path / "c", dies_at=0.5)
    with pytest.raises(InputError, match="other settings"):
        run(Schedule(11), tmp_path / "c")
    (resumed, resumed_loss), (unbroken, loss) = run(Schedule(10), tmp_path / "c"), run(Schedule(10))
    assert torch.equal(resumed.weight, unbroken.weight) and resumed_loss == loss


@pytest.mark.parametrize(("inputs", "outputs", "kernel"), [(4, 12, 3), (8, 40, 1)])
def test_a_filter_moves_downhill_about_equally_in_every_direction(inputs, outputs, kernel):
    torch.manual_seed(0)
    layer = nn.Conv3d(inputs, outputs, kernel).to(memory_format=torch.channels_last_3d)
    nn.init.zeros_(layer.weight)
    layer.weight.grad = slope = torch.randn_like(layer.weight) * torch.logspace(0, 1, outputs).view(-1, 1, 1, 1, 1)
    Optimiser(layer).step(1.0, 0)
    sizes = torch.linalg.svdvals(layer.weight.detach().flatten(1))
    assert 0.6 < sizes.min() <= sizes.max() < 1.3 and (layer.weight * slope).sum() < 0 and layer.weight.grad is None


def test_small_parameters_follow_adam():
    ours, theirs = (nn.ParameterList([torch.ones(5)]) for _ in range(2))
    optimiser, adam = Optimiser(ours), torch.optim.Adam(theirs, 0.02, (0.9, 0.99))
    for step, slope in enumerate(np.random.default_rng(0).normal(size=(6, 5)).astype(np.float32)):
        ours[0].grad, theirs[0].grad = torch.tensor(slope), torch.tensor(slope)
        optimiser.step(0.1, step)
        adam.step()
    assert torch.allclose(ours[0], theirs[0], atol=1e-6)


def test_the_time_left_counts_only_this_sittings_work(monkeypatch):
    clock = iter([100, 160, 700])
    with monkeypatch.context() as patch:
        patch.setattr(pace.time, "monotonic", lambda: next(clock))
        texts = list(map(pace.Pace().time_left, (0.5, 0.6, 0.99)))
    assert texts == ["", ", 4 min left", ", 12 s left"]
