"""Trained weights and their card, in one file of plain arrays. Needs no torch."""

import json
import os
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from PathRegLib.errors import InputError

FORMAT = 1
SHIPPED = Path(__file__).with_name("weights")
_DAMAGE = (ValueError, KeyError, TypeError, EOFError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error)

Weights = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Model:
    """`members` are the networks of an ensemble. `card` holds JSON values only, and no paths or patient details."""

    method: str
    members: tuple[Weights, ...]
    card: dict[str, Any]

    @property
    def name(self) -> str:
        """Tells models apart in a result without naming a file."""
        checksum = 0
        for member in self.members:
            for _, array in sorted(member.items()):
                checksum = zlib.crc32(array.tobytes(), checksum)
        return f"{self.method} {checksum:08x}"

    def save(self, path: str | os.PathLike[str]) -> None:
        """The file appears whole or not at all."""
        header = json.dumps({"format": FORMAT, "method": self.method, "card": self.card})
        arrays: dict[str, Any] = {
            f"{number}/{name}": array for number, member in enumerate(self.members) for name, array in member.items()
        }
        partial = Path(path).with_name(f".{Path(path).name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                np.savez(file, header=np.array(header), **arrays)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def shipped_path(method: str) -> Path:
    return SHIPPED / f"{method}.npz"


def load_model(path: str | os.PathLike[str], method: str | None = None) -> Model:
    """Raises InputError if the file is no PathReg model, or was trained for another method than `method`."""
    name = os.fspath(path)
    try:
        with np.load(path, allow_pickle=False) as file:
            header = json.loads(str(file["header"]))
            if header["format"] > FORMAT:
                raise InputError(f"{name} was written by a newer PathReg; update PathReg to use it.")
            if any(entry.comment for entry in file.zip.infolist()):  # the zip's index has no checksum
                raise ValueError("a damaged length hides the arrays that follow")
            members: dict[int, Weights] = {}
            for key in set(file.files) - {"header"}:
                number, parameter = key.split("/")
                members.setdefault(int(number), {})[parameter] = file[key]
            model = Model(header["method"], tuple(members[n] for n in range(max(members) + 1)), dict(header["card"]))
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from error
    except _DAMAGE as error:
        raise InputError(f"{name} is not a PathReg model, or is damaged.") from error
    if method not in (None, model.method):
        raise InputError(f"{name} is a model for the method {model.method}, not for {method}.")
    return model
