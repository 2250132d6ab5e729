import numpy as np
import pytest
import torch
from hypothesis import given

from PathRegLib.networks.head import Tissue
from PathRegLib.simulation.any_head import random_body, random_head
from PathRegLib.simulation.painting import LabelledHead, random_palette
from Testing.made_flairs import label_map, stored
from Testing.made_geometry import seeds

LABELS = label_map()
HEAD = LabelledHead(LABELS)


@pytest.mark.parametrize("labels", [LABELS, stored(LABELS, (2, 0, 1), np.s_[::-1, :, :])], ids=["axial", "sagittal"])
def test_tissues_lie_where_their_labels_do(labels):
    _, tissues = LabelledHead(labels).painted(random_palette("flair", np.random.default_rng(0)), LABELS.grid)
    expected = {0: "OUTSIDE", 515: "OUTSIDE", 3: "CORTEX", 2: "WHITE_MATTER", 10: "DEEP_GREY", 8: "INFRATENTORIAL"}
    for number, name in expected.items():
        assert (tissues.numpy()[LABELS.array == number] == Tissue[name]).all()


def test_a_bend_is_in_the_maps_voxels():
    palette = random_palette("t1", np.random.default_rng(0))
    straight, bent = (
        HEAD.painted(palette, LABELS.grid, bend)[1] for bend in (None, torch.tensor([0.0, 2, -1]).view(3, 1, 1, 1))
    )
    assert torch.equal(bent[:, :-2, 1:], straight[:, 2:, :-1])


@pytest.mark.parametrize(
    ("contrast", "order"),
    [("flair", [4, 2, 3]), ("t1", [4, 3, 2]), ("t2", [2, 3, 4])],
)
def test_each_contrast_orders_ventricles_white_matter_and_cortex(contrast, order):
    random, grid = np.random.default_rng(0), LABELS.grid.cropped(np.s_[28:29, :, :])
    scan = sum(HEAD.painted(random_palette(contrast, random), grid)[0] for _ in range(10)).numpy()
    assert sorted(order, key=lambda number: np.median(scan[LABELS.array[28:29] == number])) == order


@given(seeds)
def test_any_head_or_body_is_a_finite_scan_with_tissues(seed):
    random, shape = np.random.default_rng(seed), (16, 20, 24)
    head, body = random_head(HEAD, shape, random), random_body(shape, random)
    for scan, tissues in (head, body):
        assert scan.shape == tissues.shape == shape and scan.dtype == torch.float32
        assert scan.isfinite().all() and scan.min() >= 0 and tissues.max() < len(Tissue)
    assert not body[1].any() and not head[1][head[0] == 0].any()
