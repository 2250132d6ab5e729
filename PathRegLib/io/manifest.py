"""result.json, whose checksums tell the files that PathReg wrote from everyone else's."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

MANIFEST = "result.json"
_CHUNK_BYTES = 1 << 20


def file_checksum(path: Path) -> str:
    """Length and CRC-32: enough to notice an edit or damage, and as fast as reading."""
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            crc = zlib.crc32(chunk, crc)
        return f"{file.tell()}:{crc:08x}"


def write_manifest(folder: Path, record: Mapping[str, Any], checksums: Mapping[str, str]) -> None:
    """`record` holds plain JSON values; `checksums` has one entry for each other file."""
    content = {**record, "files": dict(sorted(checksums.items()))}
    text = json.dumps({**content, "checksum": _content_checksum(content)}, indent=2, allow_nan=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / MANIFEST).read_bytes())
    if not isinstance(manifest, dict):
        raise ValueError("it is not a JSON object")
    return manifest


def owned_files(folder: Path) -> dict[str, bool]:
    """The remaining files of the result in a folder, manifest last, and whether each is still as it was written."""
    try:
        manifest = read_manifest(folder)
        stated, checksums = manifest.pop("checksum"), dict(manifest["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return {}
    # Walking the folder, not the manifest, keeps a name such as ../scan.nrrd from reaching outside it.
    paths = [path for path in sorted(folder.iterdir()) if path.name in checksums]
    owned = {path.name: _is_plain_file(path) and file_checksum(path) == checksums[path.name] for path in paths}
    return owned | {MANIFEST: _is_plain_file(folder / MANIFEST) and stated == _content_checksum(manifest)}


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _content_checksum(content: Mapping[str, Any]) -> str:
    return f"{zlib.crc32(json.dumps(content, sort_keys=True).encode()):08x}"
