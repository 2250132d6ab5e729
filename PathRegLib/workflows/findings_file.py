"""findings.json and review.json: every finding with its own mask, so that findings that touch or overlap stay apart."""

import base64
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from PathRegLib.change.findings import KINDS, Finding, ReviewState
from PathRegLib.geometry.grid import Grid


def write_findings(path: Path, findings: Sequence[Finding], grid: Grid) -> None:
    rows = ",\n".join(json.dumps(_to_record(finding, grid)) for finding in findings)
    path.write_bytes(f"[\n{rows}\n]\n".encode())


def read_findings(path: Path) -> tuple[Finding, ...]:
    return tuple(map(_from_record, json.loads(path.read_bytes())))


def review_text(state: ReviewState, grid: Grid) -> str:
    lists = {name: [_to_record(finding, grid) for finding in getattr(state, name)] for name in ("findings", "redrawn")}
    return json.dumps({"threshold": state.threshold, **lists})


def parse_review(text: str | bytes) -> ReviewState:
    record = json.loads(text)
    findings, redrawn = (tuple(map(_from_record, record[name])) for name in ("findings", "redrawn"))
    return ReviewState(findings, float(record["threshold"]), redrawn)


def _to_record(finding: Finding, grid: Grid) -> dict[str, Any]:
    return {
        "id": int(finding.id),
        "kind": finding.kind.name,
        "size": float(finding.size),
        "diameter_mm": float(finding.diameter_mm),
        "centre_lps": [float(position) for position in finding.centre_lps],
        "confidence": float(finding.confidence),
        "region": finding.region,
        **({"side": finding.side} if finding.side else {}),
        **({"decision": finding.decision} if finding.decision else {}),
        "box": [part.indices(count)[:2] for part, count in zip(finding.box, grid.shape, strict=True)],
        "mask": base64.b64encode(zlib.compress(np.packbits(finding.mask).tobytes())).decode(),
    }


def _from_record(record: dict[str, Any]) -> Finding:
    shape = [stop - start for start, stop in record["box"]]
    packed = np.frombuffer(zlib.decompress(base64.b64decode(record["mask"])), np.uint8)
    return Finding(
        id=record["id"],
        kind=KINDS[record["kind"]],
        size=record["size"],
        diameter_mm=record["diameter_mm"],
        centre_lps=tuple(record["centre_lps"]),
        confidence=record["confidence"],
        box=tuple(slice(start, stop) for start, stop in record["box"]),
        mask=np.unpackbits(packed)[: np.prod(shape)].reshape(shape).astype(bool),
        region=record["region"],
        decision=record.get("decision", ""),
        side=record.get("side", ""),
    )
