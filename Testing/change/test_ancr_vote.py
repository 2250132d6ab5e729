from types import SimpleNamespace

import numpy as np
import torch

from PathRegLib.change.ms.ancr_net import voted
from PathRegLib.change.ms.view import View
from PathRegLib.geometry.grid import Grid
from PathRegLib.geometry.volume import Volume
from PathRegLib.progress import SILENT


def member(columns, logit):
    """Sees a lesion in these columns of the other scan, which lies two columns further on."""

    def packed(maps):
        answer = torch.zeros(1, 5, *maps.shape[2:])
        answer[:, 2], answer[:, 3] = 1, -5
        answer[:, 3, ..., columns] = logit
        return answer

    return SimpleNamespace(packed=packed)


def test_the_majority_decides_and_its_mask_is_carried_to_the_own_scan():
    grid = Grid.axial((3, 19, 21), (3, 1, 1))
    scan = Volume(torch.ones(grid.shape), grid)
    view = View(scan, scan, torch.ones(4, *grid.shape), np.zeros(3))
    voxels, mask = voted([member([8, 9], 1), member([8, 9], 1), member([14], 50)], view, SILENT)
    assert torch.allclose(voxels.movedim(0, -1), torch.tensor([0.0, 0, 2]), atol=1e-4)
    assert (mask[1, 5] > 0).nonzero().ravel().tolist() == [6, 7]
