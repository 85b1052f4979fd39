"""Files that h5py and ecCodes write, in which it is easy to pass what was never compared."""

import zlib

import eccodes
import h5py
import numpy as np
import pytest
from grib_fields import Field, write_fields


def hdf5_pair(tmp_path, write):
    """Two files in folders of their own; `write` is told whether it has the second."""
    paths = [tmp_path / side / "data.h5" for side in "ab"]
    for second, path in enumerate(paths):
        path.parent.mkdir()
        with h5py.File(path, "w") as file:
            write(file, bool(second))
    return paths


def halve_first_chunk(dataset):
    skipped, stored = dataset.id.read_direct_chunk((0,))
    deflated = dataset.compression == "gzip"
    plain = zlib.decompress(stored) if deflated else stored
    half = plain[: len(plain) // 2]
    dataset.id.write_direct_chunk((0,), zlib.compress(half) if deflated else half, skipped)


def strings(file):
    texts = np.array(["a", "b", "", ""], h5py.string_dtype())
    return file.create_dataset("x", data=texts, compression="gzip", shuffle=True)


def records(file):
    members = [("a", "i1"), ("s", h5py.string_dtype()), ("r", h5py.regionref_dtype)]
    dataset = file.create_dataset("x", (4,), members, compression="gzip")
    dataset[0] = np.array((1, "a", h5py.RegionReference()), members)
    return dataset


def scale_offset(file):
    return file.create_dataset("x", data=np.arange(999), scaleoffset=0)


def deflated_scale_offset(file):
    values = np.arange(999) / 8
    return file.create_dataset("x", data=values, scaleoffset=3, shuffle=True, compression="gzip")


def deflated_n_bit(file):
    narrow = h5py.h5t.STD_I32LE.copy()
    narrow.set_precision(17)
    properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    properties.set_chunk((999,))
    properties.set_filter(h5py.h5z.FILTER_NBIT)
    properties.set_deflate(1)
    space = h5py.h5s.create_simple((999,))
    dataset = h5py.Dataset(h5py.h5d.create(file.id, b"x", narrow, space, properties))
    dataset[:] = np.arange(999)
    return dataset


def virtual_source(file):
    source = file.create_dataset("source", data=np.zeros(99), compression="gzip")
    layout = h5py.VirtualLayout(source.shape, source.dtype)
    layout[:] = h5py.VirtualSource(".", "source", source.shape)
    file.create_virtual_dataset("x", layout)
    return source


@pytest.mark.parametrize(
    "create",
    [strings, records, scale_offset, deflated_scale_offset, deflated_n_bit, virtual_source],
)
def test_a_short_chunk_is_an_error_where_the_library_decodes(repdiff, tmp_path, create):
    def write(file, second):
        dataset = create(file)
        if second:
            halve_first_chunk(dataset)

    a, b = hdf5_pair(tmp_path, write)
    assert repdiff("stats", a).returncode == 0
    assert repdiff(a, a).returncode == 0
    run = repdiff("--only", "x", a, b)
    assert run.returncode == 2
    assert "a chunk is damaged" in run.stderr


def test_a_missing_link_target_can_be_listed_but_not_compared(repdiff, tmp_path):
    def write(file, _):
        file["x"] = 1
        file["far"] = h5py.ExternalLink("absent.h5", "/x")

    a, b = hdf5_pair(tmp_path, write)
    assert repdiff("stats", a).returncode == 0
    assert repdiff("--exclude", "far", a, b).returncode == 0
    run = repdiff("-q", a, b)
    assert run.returncode == 2
    assert "absent.h5" in run.stderr


def test_unwritten_chunks_do_not_match_zeros_that_were_written(repdiff, tmp_path):
    def write(file, second):
        properties = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        properties.set_chunk((2,))
        properties.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
        space = h5py.h5s.create_simple((6,))
        created = h5py.h5d.create(file.id, b"x", h5py.h5t.NATIVE_DOUBLE, space, properties)
        h5py.Dataset(created)[4 if second else 0] = 0

    a, b = hdf5_pair(tmp_path, write)
    assert repdiff(a, a).returncode == 0
    run = repdiff("-q", a, b)
    assert run.returncode == 1
    assert '"chunks 1-2 of 2" in A and "chunks 0-1 of 2" in B' in run.stderr


def sample(name):
    handle = eccodes.codes_grib_new_from_samples(name)
    message = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return Field(message)


def test_last_messages_that_lost_their_headers_do_not_pass(repdiff, tmp_path):
    random = np.random.default_rng(1)
    first = sample("regular_ll_sfc_grib2")
    paths = []
    for side in "ab":
        last = bytes(first.with_values(random.random(first["numberOfValues"]), bitsPerValue=16))
        damaged = bytes(range(256)) + last[256:]
        paths.append(write_fields(tmp_path / f"{side}.grib", [first, damaged]))
    run = repdiff("-q", *paths)
    assert run.returncode == 1
    assert "@strayBytes" in run.stderr


@pytest.mark.parametrize("name", ["sh_pl_grib1", "sh_pl_grib2"])
def test_simple_spectral_packing_has_a_step(repdiff, tmp_path, name):
    values = sample(name).values()
    field = sample(name).with_keys(packingType="spectral_simple", bitsPerValue=16)
    noise = 1e-6 * np.random.default_rng(1).standard_normal(values.size)
    a, noisy, scaled = (
        write_fields(
            tmp_path / f"{i}.grib",
            [field.with_values((values * factor).astype("f4").astype("f8"))],
        )
        for i, factor in enumerate([1, 1 + noise, 1.001])
    )
    assert repdiff.json(a, noisy)["verdict"] == "close"
    assert repdiff.json(a, scaled)["verdict"] == "different"


@pytest.mark.parametrize(
    ("name", "packing"),
    [
        ("sh_pl_grib2", "spectral_simple"),
        ("sh_pl_grib2", "spectral_complex"),
        ("sh_pl_grib2", "spectral_ieee"),
        ("lambert_bf_grib2", "bifourier_complex"),
        ("regular_ll_sfc_grib2", "grid_second_order"),
        ("regular_ll_sfc_grib2", "grid_simple_log_preprocessing"),
    ],
)
def test_a_shortened_data_section_is_an_error_where_eccodes_decodes(
    repdiff, tmp_path, name, packing
):
    field = sample(name)
    values = np.random.default_rng(1).integers(1, 4096, field["numberOfValues"]) / 64
    field = field.with_values(values, bitsPerValue=16).with_keys(packingType=packing)
    field = field.with_values(values)
    assert field["packingType"] == packing
    (whole,) = repdiff.json("stats", write_fields(tmp_path / "a.grib", [field]))["variables"]
    assert whole["max"] == Field(bytes(field)).values().max()

    short = bytearray(bytes(field)[:-12] + b"7777")
    start = field["offsetSection7"]
    short[8:16] = len(short).to_bytes(8, "big")
    short[start : start + 4] = (len(short) - 4 - start).to_bytes(4, "big")
    assert repdiff("stats", write_fields(tmp_path / "b.grib", [short])).returncode == 2


@pytest.mark.parametrize(
    ("edition", "label", "key", "keys"),
    [
        (1, "member", "perturbationNumber", {"localDefinitionNumber": 1}),
        (1, "direction", "directionNumber", {"localDefinitionNumber": 13}),
        (1, "frequency", "frequencyNumber", {"localDefinitionNumber": 13}),
        (1, "averaging-period", "averagingPeriod", {"localDefinitionNumber": 16}),
        (2, "member", "perturbationNumber", {"productDefinitionTemplateNumber": 11}),
        (2, "threshold", "scaledValueOfLowerLimit", {"productDefinitionTemplateNumber": 5}),
        (2, "percentile", "percentileValue", {"productDefinitionTemplateNumber": 10}),
        (2, "size", "scaledValueOfFirstSize", {"productDefinitionTemplateNumber": 48}),
    ],
)
def test_fields_are_named_and_matched_by_what_tells_them_apart(
    repdiff, tmp_path, edition, label, key, keys
):
    base = sample(f"regular_ll_sfc_grib{edition}").with_keys(**keys)
    one, two = (base.with_keys(**{key: number}) for number in (1, 2))
    low, high = (np.full(base["numberOfValues"], level) for level in (5.0, 7.0))
    a = write_fields(tmp_path / "a.grib", [one.with_values(low), two.with_values(high)])
    reordered = write_fields(tmp_path / "b.grib", [two.with_values(high), one.with_values(low)])
    swapped = write_fields(tmp_path / "c.grib", [two.with_values(low), one.with_values(high)])
    assert repdiff(a, reordered).returncode == 0
    variables = repdiff.variables(a, swapped)
    assert [v["verdict"] for v in variables.values()] == ["different"] * 2
    assert all(f"/{label}=" in name for name in variables)
