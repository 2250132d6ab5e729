"""How much one scan's intensities tell about the other's, whatever the relation between them."""

import torch

_BINS = 32
_BRIGHTEST = 2.5  # of typical tissue; a fixed range keeps the bins from changing with the overlap


def mutual_information(fixed: torch.Tensor, warped: torch.Tensor) -> torch.Tensor:
    """In nats, of paired samples on `Anatomy`'s scale."""
    apart, together = _entropies(fixed, warped)
    return apart - together


def normalised_mutual_information(fixed: torch.Tensor, warped: torch.Tensor) -> torch.Tensor:
    """Studholme's ratio of entropies, which is 1 for unrelated samples and depends less on the overlap."""
    apart, together = _entropies(fixed, warped)
    return apart / together


def joint_histogram(fixed: torch.Tensor, warped: torch.Tensor) -> torch.Tensor:
    """Shares (fixed bin, warped bin). A sample is split between its nearest bins, so that this has gradients."""
    shares = fixed.new_zeros(_BINS**2)
    columns = _nearest_bins(warped)
    for row, row_share in _nearest_bins(fixed):
        for column, column_share in columns:
            shares = shares.scatter_add(0, row * _BINS + column, row_share * column_share)
    return shares.view(_BINS, _BINS) / shares.sum()


def _nearest_bins(values: torch.Tensor) -> list[tuple[torch.Tensor, torch.Tensor]]:
    places = (values * ((_BINS - 1) / _BRIGHTEST)).clamp(0, _BINS - 1.001)
    lower, rest = places.long(), places.frac()
    return [(lower, 1 - rest), (lower + 1, rest)]


def _entropies(fixed: torch.Tensor, warped: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The sum of the two scans' entropies, and their joint one."""
    joint = joint_histogram(fixed, warped)
    first, second, both = (-(part * (part + 1e-12).log()).sum() for part in (joint.sum(1), joint.sum(0), joint))
    return first + second, both
