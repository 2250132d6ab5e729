"""What a reader must know when two scans are too unlike for small lesions to be trusted."""

from collections.abc import Iterator, Sequence

from PathRegLib.change.ms.suitability import contrasts
from PathRegLib.change.ms.tissues import Tissues
from PathRegLib.change.ms.view import View
from PathRegLib.change.sharpness import blurred

_MOST_BLUR_MM2 = 4.5  # as between 5 mm slices that are cut at different places
_MOST_SLICE_MM = 5.5
_MOST_NOISE, _MOST_CONTRAST = 0.035, 0.12  # of white matter
_MOST_UNSEEN = 0.03


def cautions(views: Sequence[View], tissues: Sequence[Tissues]) -> Iterator[str]:
    """Both are given for the follow-up, then for the baseline."""
    if any(view.blur.max() > _MOST_BLUR_MM2 or view.grid.spacing[0] > _MOST_SLICE_MM for view in views):
        yield "The slices are thick or unlike, so small changes may be missed, and an old lesion may look new."
    if max(map(_noise, views)) > _MOST_NOISE:
        yield "The scans differ all over the white matter, by noise or artefacts, so faint changes are unreliable."
    later, earlier = (contrasts(head)[0] for head in tissues)
    if abs(later - earlier) > _MOST_CONTRAST:
        yield "The scans differ strongly in contrast, so an unchanged lesion may seem to have grown or shrunk."
    for view, own, other in zip(views, ("follow-up", "baseline"), ("baseline", "follow-up"), strict=True):
        if (unseen := view.unseen) > _MOST_UNSEEN:
            yield f"{unseen:.0%} of the {own}'s brain is masked or not in the {other}, and was not searched."


def _noise(view: View) -> float:
    own, other = blurred(view.own, view.other, view.blur, shared=1.0)
    return float((own.values - other.values)[view.context[1] > 0.7].abs().nanmedian())
