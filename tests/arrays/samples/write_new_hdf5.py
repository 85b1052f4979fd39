"""Writes files that HDF5 1.10 cannot read. It needs h5py with HDF5 2.0, as in its 3.16 wheel."""

from pathlib import Path

import h5py
import numpy as np

here = Path(__file__).parent
with h5py.File(here / "new_layout.h5", "w", libver="latest") as file:
    file.create_dataset("x", data=np.arange(6.0), chunks=(3,), compression=1)
with h5py.File(here / "new_complex.h5", "w") as file:
    h5py.h5d.create(file.id, b"x", h5py.h5t.COMPLEX_IEEE_F64LE, h5py.h5s.create_simple((3,)))
with h5py.File(here / "new_layout.nc", "w", libver="latest") as file:
    file.attrs["_NCProperties"] = np.bytes_("version=2")
    file.create_dataset("x", data=np.arange(6.0), chunks=(3,), compression=1)
