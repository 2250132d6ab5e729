import pytest
import torch

from PathRegLib.networks.ancr import MARGIN, MULTIPLE, AncrNet, Answer, unpacked
from PathRegLib.networks.tiles import in_tiles


@pytest.fixture
def network():
    torch.manual_seed(0)
    return AncrNet().eval().requires_grad_(False)


def test_it_answers_at_three_scales_and_never_pools_slices(network):
    answers = network(torch.randn(2, 3, 3, 32, 48))
    for answer, (rows, columns) in zip(answers, [(32, 48), (16, 24), (8, 12)], strict=True):
        assert answer.mask.shape == answer.appearance.shape == (2, 1, 3, rows, columns)
        assert answer.velocity.shape == (2, 3, 3, rows // 2, columns // 2)
        assert answer.displacement().shape == (2, 3, 3, rows, columns)


def test_it_sees_five_slices(network):
    maps = torch.randn(1, 3, 9, 16, 16, requires_grad=True)
    network.packed(maps)[:, :, 4].sum().backward()
    assert maps.grad.abs().sum((0, 1, 3, 4)).nonzero().ravel().tolist() == [2, 3, 4, 5, 6]


def test_a_constant_velocity_is_a_shift_in_the_masks_voxels():
    velocity = torch.tensor([0.5, -1, 2]).view(1, 3, 1, 1, 1).expand(1, 3, 4, 6, 8)
    voxels = Answer(velocity, None, None).displacement()
    assert torch.allclose(voxels.movedim(1, -1), torch.tensor([0.5, -2, 4]), atol=1e-5)


@pytest.mark.parametrize(("shape", "most_voxels"), [((12, 16, 16), 2100), ((1, 16, 512), 6000)])
def test_tiles_equal_the_whole(network, shape, most_voxels):
    maps = torch.randn(3, *shape)
    tiled = unpacked(in_tiles(network.packed, maps, MULTIPLE, MARGIN, most_voxels)[None])
    for part, whole in zip(tiled, network(maps[None])[0], strict=True):
        assert torch.allclose(part, whole, atol=1e-4)
