"""PyTorch's files. pytorch/make.py wrote the samples, and the values that PyTorch gives them."""

import collections
import fractions
import io
import json
import pickle
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
from array_files import refusal, verdicts, verdicts_of_copies, write_safetensors

SAMPLES = Path(__file__).with_name("pytorch")


def sample(name):
    return SAMPLES / f"{name}.pt"


def expected(name):
    with np.load(SAMPLES / "expected.npz") as held:
        return {key.partition("/")[2]: held[key] for key in held if key.startswith(f"{name}/")}


def members_of(name):
    with zipfile.ZipFile(sample(name)) as archive:
        return {each.partition("/")[2]: archive.read(each) for each in archive.namelist()}


def archived(members, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(memory := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            with archive.open(f"archive/{name}", "w", force_zip64=True) as member:
                member.write(content)
    return memory.getvalue()


def pickled(content):
    stream = content if isinstance(content, bytes) else pickle.dumps(content, 2)
    return archived({"data.pkl": stream, "version": b"3\n"})


def edited(name, old, new):
    members = members_of(name)
    assert old in members["data.pkl"]
    return archived(members | {"data.pkl": members["data.pkl"].replace(old, new)})


@pytest.mark.parametrize(
    "name", ["types", "views", "legacy", "state", "no_checksums", "checkpoint", "protocol5"]
)
def test_the_values_are_those_that_pytorch_reads(repdiff, tmp_path, name):
    np.savez(tmp_path / "expected.npz", **expected(name))
    extra = ["--allow-extra"] if name in ("checkpoint", "protocol5") else []
    run = repdiff(tmp_path / "expected.npz", sample(name), "--atol", "0", *extra)
    assert run.returncode == 0, run.stdout + run.stderr


def test_a_state_dict_keeps_its_order_and_pairs_with_safetensors(repdiff, tmp_path):
    weights = {name: x.astype("f4" if x.ndim else "i8") for name, x in expected("state").items()}
    other = write_safetensors(tmp_path / "w.safetensors", dict(sorted(weights.items())))
    (tmp_path / "pytorch_model.bin").write_bytes(sample("state").read_bytes())
    found = verdicts(repdiff, tmp_path / "pytorch_model.bin", other, "--exact")
    assert list(found.items()) == [(name, "identical") for name in weights]


def test_a_lone_tensor_pairs_with_an_array(repdiff, tmp_path):
    np.save(tmp_path / "x.npy", expected("tensor")["data"].astype("f4"))
    assert verdicts(repdiff, sample("tensor"), tmp_path / "x.npy") == {"data": "identical"}


def test_a_whole_model_has_the_names_of_its_state_dict(repdiff):
    assert repdiff(sample("state"), sample("model"), "--allow-extra").returncode == 0
    found = verdicts(repdiff, sample("model"), sample("model_near"))
    assert [name for name in found if found[name] != "identical"] == ["layer1.weight"]
    assert repdiff(sample("model"), sample("model_near"), "--rtol", "1e-3").returncode == 0


def test_how_it_was_saved_does_not_matter(repdiff, saved):
    members = members_of("state")
    swapped = {
        name: np.frombuffer(x, "i8" if name == "data/6" else "i4").byteswap().tobytes()
        for name, x in members.items()
        if name.startswith("data/")
    }
    for content in [
        archived(members | {"version": b"4\n", ".data/serialization_id": b"1"}),
        archived(members, zipfile.ZIP_DEFLATED),
        archived(members | swapped | {"byteorder": b"big"}),
        edited("state", b"\x03\0\0\0cpu", b"\x06\0\0\0cuda:0"),
    ]:
        assert repdiff(sample("state"), *saved(content, suffix="ckpt"), "--exact").returncode == 0
    assert repdiff(sample("checkpoint"), sample("protocol5"), "--exact").returncode == 0
    (on_cpu,) = saved(edited("checkpoint", b"\x04\0\0\0cuda", b"\x03\0\0\0cpu"), suffix="pt")
    assert repdiff(sample("checkpoint"), on_cpu, "--exact").returncode == 0


@pytest.mark.parametrize(
    "a, b",
    [
        (1, 2),
        (0.5, 0.75),
        (-(2**70), 2**70),
        ([2**60, 0.5], [2**60 + 1, 0.5]),
        ("adam", "sgd"),
        (None, "None"),
        (None, 0),
        (b"\xe9", b"\xe8"),
        ([], {}),
        ({"x": {}}, {}),
        ([1, "a"], ["a", 1]),
        ({1, 2}, {1, 3}),
        (np.float64(1), np.float64(2)),
        (np.array([1, "a"], object), np.array([1, "b"], object)),
        (np.array([1], "M8[s]"), np.array([1], "M8[D]")),
        (collections.Counter("aab"), collections.Counter("abb")),
        (collections.deque([1.0]), collections.deque([1.0 + 2e-16])),
        (fractions.Fraction(1, 3), fractions.Fraction(1, 4)),
    ],
)
def test_plain_values_and_unknown_objects_are_compared(repdiff, saved, a, b):
    files = saved(*(pickled({"n": 1, "value": each}) for each in (a, b, a)), suffix="pt")
    assert repdiff(files[0], files[1]).returncode == 1
    assert repdiff(files[0], files[2]).returncode == 0


def test_an_unknown_object_is_what_its_references_make_it(repdiff, saved):
    assert members_of("unknown")["data.pkl"] == members_of("unknown_other")["data.pkl"]
    assert repdiff(sample("unknown"), sample("unknown_other"), "--atol", "1").returncode == 1
    assert repdiff(sample("unknown_renumbered"), sample("unknown"), "--allow-extra").returncode == 0
    files = saved(*(pickled({"a": x, "b": collections.deque([x])}) for x in "xy"), suffix="pt")
    assert repdiff(*files, "--exclude", "a").returncode == 1


def test_a_call_is_never_made(repdiff, saved, tmp_path):
    path = str(tmp_path / "made").encode()
    content = pickled(b"\x80\x02cos\nmkdir\nU" + bytes([len(path)]) + path + b"\x85R.")
    assert repdiff(*saved(content, content, suffix="pt")).returncode == 0
    assert not (tmp_path / "made").exists()


def test_other_members_must_match(repdiff, saved):
    files = saved(*(archived(members_of("tensor") | {"code": x}) for x in (b"a", b"b")))
    assert verdicts(repdiff, *files) == {"data": "identical", "/code": "different"}


@pytest.mark.parametrize(
    "content, cause",
    [
        (pickled(pickle.dumps({"a": 1}, 0)), "opcode"),
        (pickled({"a.b": 1, "a": {"b": 2}}), "two values named a.b"),
        (pickled(b"\x80\x02]q\0h\0a."), "holds itself"),
        (pickled(b"\x80\x02cm\nf\nU\x01aq\0" + b"h\0\x86q\0" * 300 + b"\x85R."), "200 deep"),
        (edited("tensor", b"FloatStorage", b"OtherStorage"), "kind of storage"),
        (edited("views", b"K\x05K\x04\x86", b"\x8a\x06\0\0\0\0\0\x01K\x04\x86"), "views repeat"),
        (pickle.dumps([1]), "torch.save did not write"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_passes_only_if_its_bytes_are_equal(repdiff, saved, content, cause):
    a, b = saved(content, content, suffix="pt")
    assert repdiff(a, b).returncode == 0
    assert cause in refusal(repdiff, a, sample("state"))


@pytest.mark.parametrize(
    "content, cause",
    [
        (sample("state").read_bytes()[:-30], "truncated"),
        (sample("legacy").read_bytes()[:-1], "truncated"),
        (sample("legacy").read_bytes() + b"\0", "after its last storage"),
        (sample("state").read_bytes().replace(b"layer1", b"layer2"), "checksum"),
        (sample("tensor").read_bytes().replace(b"\0\0\xc0A", b"\1\0\xc0A"), "checksum"),
        (archived(members_of("tensor") | {"data/0": bytes(8)}), "should have 96"),
        (edited("tensor", b"QK\0", b"QK\1"), "past the end of its storage"),
        (pickled(b"\x80\x02K\1.K"), "after the end"),
        (pickled(b"\x80\x02h\1."), "does not hold"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_an_error_even_on_both_sides(repdiff, saved, content, cause):
    message = refusal(repdiff, *saved(content, content, suffix="pt"))
    assert cause in message and "a.pt" in message


class Recorder(pickle.Unpickler):
    """Python's own reading of a pickle, with each call left as a record of itself."""

    def find_class(self, module, name):
        if (module, name) == ("collections", "OrderedDict"):
            return collections.OrderedDict
        # Not requires_grad.
        return (lambda *given: given[:4]) if name == "_rebuild_tensor_v2" else (module, name)

    def persistent_load(self, given):
        return given[:3], given[4:]  # not the device


def test_a_changed_pickle_passes_only_if_python_reads_the_same(repdiff, tmp_path):
    members = members_of("state")
    original = members["data.pkl"]
    draw = random.Random(0)
    changed = [bytearray(original) for _ in range(len(original) - 2)]
    for at, stream in enumerate(changed, 2):
        stream[at] ^= draw.choice([1 << draw.randrange(8), draw.randrange(1, 256)])
    copies = [archived(members | {"data.pkl": stream}) for stream in changed]
    found = verdicts_of_copies(repdiff, tmp_path, archived(members), copies, ".pt", "--exact")
    passed = [number for number, each in enumerate(found) if each not in ("different", "error")]
    assert 0 < len(passed) < len(changed) / 4
    for number in passed:
        read = Recorder(io.BytesIO(changed[number]), errors="replace")
        try:
            assert read.load() == Recorder(io.BytesIO(original)).load(), number
        except UnicodeDecodeError:
            # In the name of the device, or of a module whose version is noted.
            assert number > original.index(b"_metadata") or b"cpu" in original[number : number + 5]


def sharded(folder, weights, split):
    folder.mkdir()
    places = {name: f"part{int(i >= split)}.bin" for i, name in enumerate(weights)}
    for shard in set(places.values()):
        held = {name: weights[name] for name in weights if places[name] == shard}
        (folder / shard).write_bytes(pickled(held))
    (index := folder / "pytorch_model.bin.index.json").write_text(
        json.dumps({"weight_map": places})
    )
    return index


def test_an_index_stands_for_its_shards(repdiff, tmp_path):
    weights = {name: np.arange(3.0) for name in "uvw"}
    a, b = sharded(tmp_path / "a", weights, 1), sharded(tmp_path / "b", weights, 2)
    changed = sharded(tmp_path / "c", weights | {"w": np.ones(3)}, 1)
    assert verdicts(repdiff, a, changed) == {"u": "identical", "v": "identical", "w": "different"}
    (single := tmp_path / "d").mkdir()
    (single / "pytorch_model.bin").write_bytes(pickled(weights))
    assert repdiff(a.parent, b.parent, single).returncode == 0


@pytest.mark.parametrize("name", ["state", "legacy"])
@pytest.mark.parametrize("suffix", ["pt", "ckpt"])
def test_copies_that_are_cut_near_the_start_are_refused(repdiff, saved, name, suffix):
    for length in 1, 3, 10, 20, 35:
        cut = sample(name).read_bytes()[:length]
        assert repdiff(*saved(cut, cut, suffix=suffix)).returncode == 2, length
