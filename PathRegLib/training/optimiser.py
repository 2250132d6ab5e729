"""Orthogonalised momentum (Muon; Jordan et al., 2024) for convolutions, and Adam for the rest."""

import torch
from torch import nn

_MOMENTUM = 0.9
_QUINTIC = (3.4445, -4.775, 2.0315)  # drives singular values towards 1 in five rounds
_ADAM_SHARE = 0.2  # of the rate
_DECAY = 0.02
_LEAST_RANK = 8


class Optimiser:
    """torch's own Muon is too new for Slicer, takes only matrices, and uses bfloat16, which many CPUs emulate."""

    def __init__(self, network: nn.Module) -> None:
        self.filters: list[nn.Parameter] = []
        others: list[nn.Parameter] = []
        for parameter in network.parameters():
            is_filter = parameter.dim() > 1 and min(len(parameter), parameter[0].numel()) >= _LEAST_RANK
            (self.filters if is_filter else others).append(parameter)
        self.momenta = [torch.zeros_like(parameter) for parameter in self.filters]
        self.others = others
        self.means, self.squares = ([torch.zeros_like(parameter) for parameter in others] for _ in range(2))

    @property
    def state(self) -> list[torch.Tensor]:
        return [*self.momenta, *self.means, *self.squares]

    @torch.no_grad()
    def step(self, rate: float, number: int) -> None:
        """Use up the gradients of step `number`, counted from 0."""
        for parameter, momentum in zip(self.filters, self.momenta, strict=True):
            if parameter.grad is not None:
                ahead = parameter.grad.lerp(momentum.lerp_(parameter.grad, 1 - _MOMENTUM), _MOMENTUM)
                update = _orthogonalised(ahead.reshape(len(ahead), -1)).view(ahead.shape)
                parameter.mul_(1 - rate * _DECAY).sub_(update, alpha=rate)
        for parameter, mean, square in zip(self.others, self.means, self.squares, strict=True):
            if parameter.grad is not None:
                slope = mean.lerp_(parameter.grad, 0.1) / (1 - 0.9 ** (number + 1))
                spread = (square.lerp_(parameter.grad**2, 0.01) / (1 - 0.99 ** (number + 1))).sqrt_()
                parameter.addcdiv_(slope, spread + 1e-8, value=-rate * _ADAM_SHARE)
        for parameter in (*self.filters, *self.others):
            parameter.grad = None


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T.contiguous()
    linear, cubic, quintic = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = linear * matrix + (cubic * gram + quintic * gram @ gram) @ matrix
    return matrix
