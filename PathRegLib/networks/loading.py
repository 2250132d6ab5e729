"""Between a model's arrays and torch modules."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import nn

from PathRegLib.errors import InputError
from PathRegLib.networks.model import Model, Weights

Network = TypeVar("Network", bound=nn.Module)


def weights_of(network: nn.Module) -> Weights:
    return {name: tensor.detach().cpu().contiguous().numpy().copy() for name, tensor in network.state_dict().items()}


def networks_of(model: Model, build: Callable[[], Network], device: torch.device) -> list[Network]:
    """The ensemble's members, ready for inference."""
    networks = [build().eval() for _ in model.members]
    for network, weights in zip(networks, model.members, strict=True):
        try:
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        except (RuntimeError, TypeError) as error:
            raise InputError(f"The model's weights do not fit the method {model.method}.") from error
        if not all(parameter.isfinite().all() for parameter in network.parameters()):
            raise InputError("The model's weights are damaged: some are not numbers.")
        place(network, device)
    return networks


def place(network: nn.Module, device: torch.device) -> None:
    network.to(device, memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
