import torch

from PathRegLib.geometry.velocity import integrated


def test_a_velocity_towards_the_centre_shrinks_exponentially_and_never_crosses_it():
    offsets = torch.arange(21.0) - 10
    velocity = torch.zeros(1, 3, 2, 3, 21)
    velocity[:, 2] = -2 * offsets
    places = offsets + integrated(velocity)[0, 2]
    assert torch.allclose(places, offsets * torch.tensor(-2.0).exp(), atol=0.03)
