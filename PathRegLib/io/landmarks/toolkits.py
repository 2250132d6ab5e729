"""The point files of elastix, MNI and VTK."""

import re

from PathRegLib.io.landmarks.written import Malformed, Written, plain_numbers


def parse_elastix(text: str) -> Written:
    """A keyword, a count, and two or three numbers a point."""
    keyword, count, *words = text.split()
    numbers = plain_numbers(words, "among its points")
    rank = len(text.split(maxsplit=2)[2].splitlines()[0].split()) if words else 3
    return Written(
        _rows(numbers, int(count), 2 if rank == 2 else 3), (), "lps" if keyword.lower() == "point" else "index"
    )


def parse_tag(text: str, role: str) -> Written:
    """With two volumes, the first is the fixed one: `tagtoxfm` and `register` move the second onto it."""
    text = re.sub(r'("[^"\n]*")|[%#].*', lambda match: match[1] or "", text)
    volumes = re.search(r"Volumes\s*=\s*([12])\s*;", text)
    _, start, body = re.sub(r"Points\s*=", "Points=", text, count=1).partition("Points=")
    if not (volumes and start and body.rstrip().endswith(";")):
        raise Malformed("is not a complete MNI tag file")
    width = 3 * int(volumes[1])
    points: list[list[float]] = []
    names = []
    for line in filter(str.strip, body.rstrip(" \t\n;").splitlines()):
        words, _, label = line.partition('"')
        numbers = plain_numbers(words.split()[:width], f"in point {len(points) + 1}")
        if len(numbers) < width:
            raise Malformed(f"has {len(numbers)} numbers in point {len(points) + 1}, not {width}")
        points.append(numbers[:3] if role == "fixed" else numbers[-3:])
        names.append(label.partition('"')[0].strip())
    return Written(points, names, "ras")


def parse_vtk(text: str) -> Written:
    """Legacy ASCII. Only Slicer says which axes it wrote, in the title line."""
    if re.search(r"^BINARY\s*$", text, re.MULTILINE | re.IGNORECASE):
        raise Malformed("is a binary VTK file; save it as ASCII")
    block = re.search(r"^\s*POINTS\s+(\d{1,9})\s+\w+\s", text, re.MULTILINE | re.IGNORECASE)
    if not block:
        raise Malformed("has no POINTS section")
    count, space = int(block[1]), re.search(r"SPACE=(RAS|LPS)", text[: block.start()])
    numbers = plain_numbers(text[block.end() :].split()[: 3 * count], f"among its {count} points")
    return Written(_rows(numbers, count, 3), (), space[1].lower() if space else None)


def _rows(numbers: list[float], count: int, rank: int) -> list[list[float]]:
    if len(numbers) != count * rank:
        raise Malformed(f"announces {count} points, but holds numbers for {len(numbers) / rank:.4g}")
    return [numbers[start : start + rank] for start in range(0, len(numbers), rank)]
