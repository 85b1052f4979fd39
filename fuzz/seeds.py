"""Writes a few small, sound inputs for each fuzzer: seeds.py FOLDER."""

import bz2
import gzip
import io
import json
import lzma
import shutil
import struct
import sys
import tarfile
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import eccodes
import h5py
import netCDF4
import numpy as np

VALUES = np.sin(np.arange(48.0)).reshape(6, 8)


def fingerprint() -> Iterator[bytes]:
    dataset = (
        "dataset\tdimension=x\tordered=1\nproperty\tname=units\ttext=K\tnumber=1.5\tof=a\n"
        "attribute\tname=@title\ttext=a%09b\nvariable\tname=n\ttype=i64\tshape=2\tvalues=-1 _\n"
        "implied\tname=s\ttype=text\tshape=\ttext=a\n"
        "variable\tname=x\ttype=f32\tshape=2\tdimension=x\trole=1\tvalues=1e3 nan7ff8000000000000\n"
    )
    sketched = f"variable\tname=t\ttype=f64\tshape=2 40\tproperties=a\thash={'0' * 32}\tmean=1"
    yield dataset.encode()
    yield f"{dataset}{sketched}\tsketch={'A' * 723}\tlevels={'A' * 126} {'A' * 126}".encode()
    yield b"directory\nfile\tpath=a/b.log\ntext\textension=.log\nline\ttext=t 1.5\nline\ttext="


def fortran() -> Iterator[bytes]:
    for marker in "<i", ">i", "<q":
        records = [np.int32([6, 8]).tobytes(), VALUES.tobytes()]
        yield b"".join(
            struct.pack(marker, len(r)) + r + struct.pack(marker, len(r)) for r in records
        )


def grib() -> Iterator[bytes]:
    packings = "simple", "ieee", "complex", "ccsds", "jpeg", "png"
    for edition, packing in [(1, "simple"), *((2, packing) for packing in packings)]:
        for masked in False, True:
            handle = eccodes.codes_grib_new_from_samples(f"regular_ll_sfc_grib{edition}")
            eccodes.codes_set_key_vals(handle, {"Ni": 40, "Nj": 30, "bitmapPresent": int(masked)})
            # ecCodes cannot write noise as PNG.
            ramp = np.arange(1200.0) // 100
            eccodes.codes_set_values(handle, np.where(masked & (ramp == 3), 9999, ramp))
            eccodes.codes_set(handle, "packingType", f"grid_{packing}")
            yield eccodes.codes_get_message(handle)


def grib_concepts() -> Iterator[bytes]:
    yield b"#Temperature\n't' = {\n\tdiscipline = 0 ;\n\tlevel = missing() ;\n}\n'u' = {n = 2;}\n"


def hdf5_chunk() -> Iterator[bytes]:
    for filters, chunk in [([1], zlib.compress(VALUES.tobytes())), ([2], VALUES.tobytes())]:
        stages = b"".join(bytes([number, 8, 0, 0, 0]) for number in filters).ljust(15, b"\0")
        yield struct.pack("<BH", 0, VALUES.nbytes - 1) + stages + chunk


def hdf5_header() -> Iterator[bytes]:
    for chunks in None, (2, 4):
        with h5py.File(memory := io.BytesIO(), "w") as file:
            start = h5py.h5o.get_info(file.create_dataset("x", data=VALUES, chunks=chunks).id).addr
        yield memory.getvalue()[start:]


def hdf5_number() -> Iterator[bytes]:
    yield bytes([2, 2, 12, 0, 0, 0, 0, 0, 0, 0, 0x34, 0x12])  # 12 bits with a sign
    yield bytes([12, 0, 24, 23, 16, 7, 0, 16, 63, 0, 0x56, 0x34, 0x40])  # a float of 24 bits


def netcdf_classic_header() -> Iterator[bytes]:
    for kind in "CLASSIC", "64BIT_OFFSET", "64BIT_DATA":
        with tempfile.NamedTemporaryFile() as saved:
            with netCDF4.Dataset(saved.name, "w", format=f"NETCDF3_{kind}") as file:
                file.createDimension("time", None)
                file.createDimension("x", 8)
                file.createVariable("t", "f8", ("time", "x"))[:] = VALUES
                file["t"].units = "K"
            yield Path(saved.name).read_bytes()


def exodus() -> Iterator[bytes]:
    for path in sorted(Path(__file__).parent.parent.glob("tests/arrays/samples/*.exo")):
        yield path.read_bytes()


def npy() -> Iterator[bytes]:
    for array in VALUES, VALUES.T, np.zeros(3, "i4,(2,)f8,U3"):
        np.save(memory := io.BytesIO(), array)
        yield memory.getvalue()


def npz() -> Iterator[bytes]:
    for save in np.savez, np.savez_compressed:
        save(memory := io.BytesIO(), x=VALUES, n=np.arange(3))
        yield memory.getvalue()


def raw_layout() -> Iterator[bytes]:
    yield b"data=n:i32[2],name:char[2x4],f64be[*],f32[2]"
    yield (
        b"nDims = [ 2 ];\ndimList = [ 3, 1, 3,\n 2, 1, 2 ];\ndataprec = [ 'float64' ];\n"
        b"nrecords = [ 5 ];\nfldList = { 'Uvel    ' 'Salt    ' 'EtaN    ' };\n"
    )


def pytorch() -> Iterator[bytes]:
    """The legacy format has no checksum, so changes to those reach the pickle's reader."""
    for path in sorted((Path(__file__).parent.parent / "tests/arrays/pytorch").glob("*.pt")):
        yield path.read_bytes()


def archive() -> Iterator[bytes]:
    with tarfile.open(fileobj=(memory := io.BytesIO()), mode="w") as tar:
        for kind in tarfile.REGTYPE, tarfile.LNKTYPE, tarfile.SYMTYPE, tarfile.DIRTYPE:
            about = tarfile.TarInfo(f"d/{kind.decode()}")
            about.type, about.linkname, about.size = kind, "d/0", int(kind == tarfile.REGTYPE)
            tar.addfile(about, io.BytesIO(b"1"))
    for content in memory.getvalue()[:3584], VALUES.tobytes():
        yield from (pack(content) for pack in (bytes, gzip.compress, bz2.compress, lzma.compress))
    yield b"\x28\xb5\x2f\xfd\x20\x01\x09\0\0x"  # zstd
    yield from npz()


def safetensors() -> Iterator[bytes]:
    tensor = {"dtype": "F64", "shape": [6, 8], "data_offsets": [0, VALUES.nbytes]}
    header = json.dumps({"x": tensor, "__metadata__": {"format": "pt"}}).encode()
    yield struct.pack("<Q", len(header)) + header + VALUES.tobytes()
    yield json.dumps({"weight_map": {"x": "a.safetensors"}}).encode()


def text() -> Iterator[bytes]:
    yield b'Title\nt;x;note\ns;m;\n1;2,5;"a\nb"\n;;\n2;*****;NA\n'
    yield b"step 1 loss=1.0-100\n Step Temp\n 0 1.5\nWARNING\n 1 2.5\nlist\n2\n(\n0x1p3\n.5\n)\n"
    yield b"4\n1.5\n2.5\n3.5\n4.5\n"


def vtk() -> Iterator[bytes]:
    for path in sorted((Path(__file__).parent.parent / "tests/arrays/vtk").glob("*.*vt?")):
        yield path.read_bytes()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {"grib_decoders": grib, "grib_framing": grib} | {
    write.__name__: write
    for write in (
        archive,
        *(fortran, grib_concepts, hdf5_chunk, hdf5_header, hdf5_number, netcdf_classic_header),
        *(exodus, fingerprint, npy, npz, pytorch, raw_layout, safetensors, text, vtk),
    )
}


def main(root: Path) -> None:
    for name, write in SEEDS.items():
        shutil.rmtree(folder := root / name, ignore_errors=True)
        folder.mkdir(parents=True)
        for number, seed in enumerate(write()):
            (folder / str(number)).write_bytes(seed)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
