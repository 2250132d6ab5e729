"""From the measures of an alignment to its verdict."""

from PathRegLib.evaluation.agreement import Agreement, measure_agreement
from PathRegLib.evaluation.quality import Quality, Verdict
from PathRegLib.geometry.image import Image
from PathRegLib.geometry.jacobian import determinant
from PathRegLib.geometry.transform import Transform
from PathRegLib.progress import SILENT
from PathRegLib.registration.pair import Pair
from PathRegLib.registration.pose import find_pose

_JACOBIAN_CAP = 20.0  # new fluid grows from nothing
_LEAST_OVERLAP = 0.15
# Correlations of fine detail; docs/method.md lists what real pairs reach.
_GOOD, _COMPARABLE, _RELATED = 0.76, 0.68, 0.15
_MASKED = 0.45
_SAME_SHAPE = 0.55  # before any deformation, which can make two people look alike


def judge(pair: Pair, transform: Transform, for_comparison: bool) -> tuple[Quality, Image]:
    """The quality, and the Jacobian map. A comparison asks for more: one patient, in one kind of scan."""
    shrinkage = determinant(transform, pair.grid, pair.fixed.volume.device).values
    folded = int((shrinkage <= 0).sum()) if shrinkage.min() <= 0 else 0
    growth = shrinkage.clamp_(1 / _JACOBIAN_CAP, _JACOBIAN_CAP).reciprocal_()
    agreement = measure_agreement(pair, transform)
    verdict: Verdict
    if folded:
        verdict, summary = "failed", "The transform folds tissue over itself."
    else:
        verdict, summary = _verdict(pair, transform, agreement, for_comparison)
        # A lesion may fill most of a mask, which is no sign that the scans do not belong together.
        if verdict == "failed" and pair.is_masked and agreement.correlation >= _MASKED and _belong_together(pair):
            verdict, summary = (
                "doubtful",
                "The scans agree around the mask, but less in it; check the alignment by eye.",
            )
    lowest, highest = map(float, growth.aminmax())
    measures = agreement.correlation, agreement.matched_fraction, agreement.overlap_fraction
    return Quality(verdict, summary, *measures, lowest, highest, folded), Image(growth.cpu().numpy(), pair.grid)


def _belong_together(pair: Pair) -> bool:
    whole = pair.unmasked()
    pose = Transform(find_pose(whole.fixed.volume, whole.moving.volume, pair.unit_mm, SILENT))
    return measure_agreement(whole, pair.to_patient(pose)).correlation >= _COMPARABLE


def _verdict(pair: Pair, transform: Transform, agreement: Agreement, for_comparison: bool) -> tuple[Verdict, str]:
    correlation, matched = agreement.correlation, f"{agreement.matched_fraction:.0%} of the shared anatomy"
    if max(agreement.overlap_fraction, agreement.moving_overlap_fraction) < _LEAST_OVERLAP:
        return "failed", "They have too little anatomy in common."
    if min(correlation, agreement.matched_fraction) >= _GOOD:
        return "good", f"Fine detail agrees in {matched}."
    if correlation < (_COMPARABLE if for_comparison else _RELATED):
        return "failed", "Fine detail agrees too weakly, so they may differ in patient, body part or sequence."
    if for_comparison and measure_agreement(pair, Transform(transform.linear)).correlation < _SAME_SHAPE:
        return "failed", "They agree only loosely and after strong deformation, so they may show different patients."
    return "doubtful", f"Fine detail agrees only loosely, in {matched}; check the alignment by eye."
