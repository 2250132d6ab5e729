"""The parts of the PathReg module: a panel (Qt) over scene code (MRML) over a worker process."""

import sys
from pathlib import Path

# The library lies beside this package once installed, and one folder further up in a checkout.
LIBRARY_ROOT = next(folder for folder in Path(__file__).resolve().parents if (folder / "PathRegLib").is_dir())
if str(LIBRARY_ROOT) not in sys.path:
    sys.path.append(str(LIBRARY_ROOT))
