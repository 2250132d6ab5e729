import math

import pytest
import torch
import torch.nn.functional as F

from PathRegLib.networks.tiles import in_tiles
from PathRegLib.networks.unet import IN_PLANE, SOLID, Pointwise, Stage, UNet


@pytest.fixture
def network():
    torch.manual_seed(0)
    return UNet(2, 3, [Stage(4, (1, 2, 2), (IN_PLANE,)), Stage(6, (2, 2, 2), (SOLID,))])


def test_the_shape_is_kept_and_every_parameter_learns(network):
    answer = network(torch.randn(2, 2, 4, 8, 12))
    answer.square().sum().backward()
    assert (network.multiple, answer.shape) == ((2, 4, 4), (2, 3, 4, 8, 12))
    assert all(parameter.grad.any() for parameter in network.parameters())


def test_pointwise_is_a_convolution():
    layer, maps = Pointwise(2, 3), torch.randn(1, 2, 3, 4, 5)
    assert torch.allclose(layer(maps), F.conv3d(maps, layer.weight[..., None, None, None], layer.bias), atol=1e-6)


@pytest.mark.parametrize("shape", [(21, 70, 61), (1, 150, 133), (90, 3, 101)])
@torch.no_grad()
def test_tiles_equal_the_whole_and_stay_within_their_size(network, shape):
    maps, sizes = torch.randn(2, *shape), []
    whole = in_tiles(network, maps, network.multiple, (2, 12, 12))
    network.register_forward_pre_hook(lambda _, inputs: sizes.append(math.prod(inputs[0].shape[2:])))
    tiled = in_tiles(network, maps, network.multiple, (2, 12, 12), most_voxels=20_000)
    assert tiled.shape == (3, *shape) and torch.allclose(tiled, whole, atol=1e-4)
    assert len(sizes) > 1 and max(sizes) <= 20_000


@pytest.mark.parametrize("margin", [(0, 0, 0), (2, 4, 4)])
def test_a_size_that_cannot_be_kept_gives_the_smallest_tiles(margin):
    maps = torch.randn(1, 5, 9, 14)
    assert torch.equal(in_tiles(torch.neg, maps, (2, 4, 4), margin, most_voxels=1), -maps)
