"""The one training loop."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from PathRegLib.errors import Cancelled, InputError
from PathRegLib.networks.loading import weights_of
from PathRegLib.networks.model import Model, load_model
from PathRegLib.progress import SILENT, Progress
from PathRegLib.training.optimiser import Optimiser

_CHECKPOINT_SECONDS = 60
_WARM_UP_STEPS = 30
_COOLING_SHARE = 0.6
_CHECKPOINT = "checkpoint"

Loss = Callable[[np.random.Generator, float], torch.Tensor]


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 0.01
    seed: int = 0

    def rate_at(self, step: int) -> float:
        return self.rate * min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / self.steps) / _COOLING_SHARE)


def fit(
    network: nn.Module, loss: Loss, schedule: Schedule, checkpoint: Path | None = None, progress: Progress = SILENT
) -> float:
    """Train in place, from the checkpoint if there is one. Returns the recent mean loss.

    `loss(random, done)` draws a batch; `done` runs from 0 to 1. Each step has its own seed, so a resumed run ends
    where an unbroken one would.
    """
    optimiser = Optimiser(network.train())
    first, recent = _resume(network, optimiser, schedule, checkpoint) if checkpoint and checkpoint.exists() else (0, 0)

    def save(steps_done: int) -> None:
        if checkpoint and steps_done > first:
            state = {str(number): tensor.cpu().numpy() for number, tensor in enumerate(optimiser.state)}
            card = {"schedule": asdict(schedule), "step": steps_done, "loss": recent}
            Model(_CHECKPOINT, (weights_of(network), state), card).save(checkpoint)

    saved = time.monotonic()
    for step in range(first, schedule.steps):
        try:
            progress.report(step / schedule.steps, f"Step {step}/{schedule.steps}, loss {recent:.3f}")
        except Cancelled:  # only here, between steps, is the state whole
            save(step)
            raise
        random = np.random.default_rng([schedule.seed, step])
        torch.manual_seed(int(random.integers(2**31)))
        value = loss(random, step / schedule.steps)
        if not value.isfinite():
            raise InputError(f"Training broke down at step {step}; try a lower rate.")
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step(schedule.rate_at(step), step)
        recent += (value.item() - recent) / min(step + 1, 100)
        if time.monotonic() - saved > _CHECKPOINT_SECONDS or step + 1 == schedule.steps:
            save(step + 1)
            saved = time.monotonic()
    network.eval()
    return recent


def _resume(network: nn.Module, optimiser: Optimiser, schedule: Schedule, checkpoint: Path) -> tuple[int, float]:
    model = load_model(checkpoint, _CHECKPOINT)
    if model.card["schedule"] != asdict(schedule):
        raise InputError(f"{checkpoint} is from a run with other settings; repeat those, or delete it to start again.")
    weights, state = model.members
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    for number, tensor in enumerate(optimiser.state):
        tensor.copy_(torch.tensor(state[str(number)]))
    return model.card["step"], model.card["loss"]
