"""The parts of the PathReg Check module: a panel (Qt) over scene code (MRML). Neither needs torch."""
