"""record, on small PyTorch models."""

import collections
import dataclasses
import json
import zipfile

import pytest

from repdiff import Error, compare, record

torch = pytest.importorskip("torch")
nn = torch.nn

X = torch.linspace(-1, 1, 8).reshape(2, 4)


@pytest.fixture(params=[".npz", ".safetensors"])
def path(request, tmp_path):
    return tmp_path / f"record{request.param}"


def order_in(path):
    if path.suffix == ".npz":
        with zipfile.ZipFile(path) as archive:
            return [name.removesuffix(".npy") for name in archive.namelist()]
    data = path.read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return json.loads(header["__metadata__"]["order"])


def values_in(path, expected):
    """The verdict on each variable."""
    variables = compare(path, expected, exact=True)["files"][0]["variables"]
    return {v["name"]: v["verdict"] for v in variables if v["name"] != "@order"}


@dataclasses.dataclass
class Pair:
    low: object
    high: object


class Split(nn.Module):
    def forward(self, x):
        return x + 1, None, {"pair": Pair(x - 1, [x * 2])}, "text"


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.act, self.split, self.z = nn.ReLU(inplace=True), Split(), nn.Linear(4, 4)

    def forward(self, x):
        return self.act(self.split(self.act(self.z(x)))[2]["pair"].low)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_outputs_are_saved_in_order_before_anything_overwrites_them(path, dtype):
    model, x = Model().to(dtype), X.to(dtype)
    with torch.no_grad(), record(model, path):
        model(x)
    z = model.z(x)
    hidden = z.relu()
    expected = {
        "z": z,
        "act": hidden,
        "split.0": hidden + 1,
        "split.2.pair.low": hidden - 1,
        "split.2.pair.high.0": hidden * 2,
        "act#2": (hidden - 1).relu(),
        "(output)": (hidden - 1).relu(),
    }
    assert order_in(path) == list(expected)
    assert values_in(path, expected) == dict.fromkeys(expected, "identical")
    assert list(path.parent.iterdir()) == [path]


def test_a_backward_pass_adds_gradients(path):
    layers = collections.OrderedDict(fc=nn.Linear(4, 3, bias=False), act=nn.ReLU(inplace=True))
    model = nn.Sequential(layers)
    with record(model, path):
        (3 * model(X)).sum().backward()
    z = model.fc(X)
    expected = {
        "fc": z,
        "act": z.relu(),
        "(output)": z.relu(),
        "act.grad": torch.full_like(z, 3),
        "(output).grad": torch.full_like(z, 3),
        "fc.grad": 3.0 * (z > 0),
        "fc.weight.grad": model.fc.weight.grad,
    }
    assert order_in(path) == list(expected)
    assert values_in(path, expected) == dict.fromkeys(expected, "identical")


def test_outputs_go_to_disk_as_they_come(path):
    model = nn.Identity()
    storages = []
    with record(model, path):
        for _ in range(3):
            output = model(torch.ones(1000))
            storages.append(
                torch.multiprocessing.reductions.StorageWeakRef(output.untyped_storage())
            )
        del output
        assert all(storage.expired() for storage in storages)
    assert order_in(path) == ["(output)", "(output)#2", "(output)#3"]


def test_nothing_is_recorded_after_the_block(path):
    model = Model()
    with record(model, path):
        output = model(X)
    saved = path.read_bytes()
    (output + model(X)).sum().backward()
    assert path.read_bytes() == saved
    assert not any(module._forward_hooks for module in model.modules())


def test_a_failure_leaves_the_older_file(path):
    model = Model()
    path.write_text("older")
    with pytest.raises(ZeroDivisionError), record(model, path):
        model(X)
        raise ZeroDivisionError
    with pytest.raises(Error, match="no module"), record(model, path):
        pass
    assert path.read_text() == "older"
    assert list(path.parent.iterdir()) == [path]


def test_mistakes_are_refused_before_the_model_runs(tmp_path):
    with pytest.raises(ValueError, match="x.txt"), record(Model(), tmp_path / "x.txt"):
        pytest.fail("entered")
    with pytest.raises(FileNotFoundError, match="x.npz"), record(Model(), tmp_path / "no/x.npz"):
        pytest.fail("entered")
    with pytest.raises(TypeError, match="Module"), record(abs, tmp_path / "x.npz"):
        pytest.fail("entered")
