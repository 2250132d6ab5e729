"""Transform files that ITK reads wrongly without a word, or refuses without a reason."""

import re
from pathlib import Path

from PathRegLib.io.voxels import DAMAGED, Unusable

AS_FIELD = "convert it to an ITK displacement field"

# What the start of such a file holds, and the cause.
_SIGNS = {
    rb"\(Transform ": f"holds elastix parameters, not an ITK transform; {AS_FIELD} with transformix -def all",
    rb"\AMNI Transform File": f"is an MNI transform, whose RAS axes ITK would take for LPS; {AS_FIELD}",
    rb"(?is)\ANRRD.*?\nspace: *(right-|left-anterior|RAS|LAS)": (
        "is not in LPS space, so the axes of its vectors are unknown; save it with ITK, with the vectors in LPS mm"
    ),
    rb"\A[-+.\deE\s]{17,}\Z": (
        "is a bare matrix, as FSL, NiftyReg and greedy write it, which states neither axes nor direction; "
        "convert it to an ITK transform, as c3d_affine_tool -oitk does"
    ),
}


def refuse_foreign(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(2000)
    for sign, cause in _SIGNS.items():
        if re.search(sign, start):
            raise Unusable(cause)
    if start.startswith(b"#Insight Transform File"):
        _check_text(path.read_bytes())


def _check_text(text: bytes) -> None:
    """ITK keeps only the first of several transforms, and takes one without its last line for the identity."""
    kinds = re.findall(rb"^Transform: *(\w+)", text, re.MULTILINE)
    parts = [kind for kind in kinds if not kind.startswith(b"Composite")]
    if len(parts) > 1 and kinds[0] == parts[0]:
        raise Unusable(f"holds {len(parts)} separate transforms; save them as one composite, or {AS_FIELD}")
    if len(re.findall(rb"^FixedParameters:", text, re.MULTILINE)) < len(parts):
        raise Unusable(DAMAGED)
    if re.search(rb"^(Fixed)?Parameters:.*,", text, re.MULTILINE):
        raise Unusable("has commas among its parameters, which need decimal points and spaces")
