"""Writes the samples in this folder with PyTorch, and what it reads from them as expected.npz."""

import argparse
import collections
import fractions
from pathlib import Path

import numpy as np
import torch

HERE = Path(__file__).parent
LEGACY = {"_use_new_zipfile_serialization": False}
expected = {}


def save(name, content, values=None, **options):
    torch.save(content, HERE / f"{name}.pt", **options)
    for key, value in (values or {}).items():
        if torch.is_tensor(value):
            wide = torch.complex128 if value.is_complex() else torch.float64
            value = value.to(wide).numpy(force=True)
        expected[f"{name}/{key}"] = value


def model(change=0.0):
    torch.manual_seed(0)
    layers = {"layer1": torch.nn.Linear(3, 2), "norm": torch.nn.BatchNorm1d(2)}
    made = torch.nn.Sequential(collections.OrderedDict(layers))
    made.layer1.weight.data *= 1 + change
    return made


x = torch.arange(1.0, 25).reshape(2, 3, 4)
names = """float16 bfloat16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64 bool
    float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu"""
types = {name: torch.tensor([0.5, -3, 7]).to(getattr(torch, name)) for name in names.split()}
types["uint64"] = torch.tensor([0, 2**40]).to(torch.uint64)
for name in ("complex32", "complex64", "complex128"):
    types[name] = torch.tensor([1 + 2j, -3j]).to(getattr(torch, name))
save("types", types, types)

views = {
    "whole": x,
    "permuted": x.permute(2, 0, 1),
    "sliced": x[1:, ::2, 1::2],
    "diagonal": x[1].diagonal(),
    "rows": x[0, 1].expand(5, 4),
    "columns": x[0, :, 1:2].expand(2, 3, 5),
    "windows": x.flatten().unfold(0, 5, 2),
    "hankel": x.as_strided((4, 3, 2), (1, 1, 3), 2),
    "complex": torch.view_as_complex(x.reshape(3, 4, 2).clone()).T,
    "conjugated": torch.tensor([[1 + 2j, 3 - 4j]]).mH,
    "negated": torch.tensor([1 + 2j, 3 - 4j]).conj().imag,
    "scalar": x[1, 1, 1],
    "empty": x[:, :0],
    "parameter": torch.nn.Parameter(x[1].T),
}
save("views", views, views)
save("legacy", views, views, **LEGACY)
save("tensor", x.permute(1, 0, 2), {"data": x.permute(1, 0, 2)})
save("state", model().state_dict(), model().state_dict())
save("model", model())
save("model_near", model(1e-4))

net = model()
adam = torch.optim.Adam(net.layer1.parameters())
net(x[0].T).square().sum().backward()
adam.step()
checkpoint = {
    "model": net.layer1.state_dict(),
    "optimizer": adam.state_dict(),
    "epoch": 7,
    "losses": [2, 0.5, 0.25],
    "name": "café",
    "best": np.float32(0.75),
    "confusion": np.asfortranarray(np.arange(200, 206, dtype=">i2").reshape(2, 3)),
    "classes": np.array(["cat", "mouse"]),
    "args": argparse.Namespace(lr=0.1, device=torch.device("cuda:0")),
    "size": x.shape,
    "seed": 2**70,
    "root": 1 - 2j,
}
values = {key: checkpoint[key] for key in "epoch losses name best confusion classes size".split()}
values |= {
    "model.weight": net.layer1.weight,
    "optimizer.state.0.exp_avg": adam.state[net.layer1.weight]["exp_avg"],
    "optimizer.param_groups.0.betas": [0.9, 0.999],
    "args.lr": 0.1,
    "root": 1 - 2j,
}
save("checkpoint", checkpoint, values)
save("protocol5", checkpoint, values, pickle_protocol=5)

# In "unknown_other" the pickle has the same bytes, and only a storage differs.
for name, first, values in [
    ("unknown", {"a": x[0, 0].clone(), "b": "text"}, x[0]),
    ("unknown_other", {"a": x[0, 0].clone(), "b": "text"}, x[0] * (1 + 1e-7)),
    ("unknown_renumbered", {}, x[0]),
]:
    save(name, first | {"sparse": values.to_sparse(), "ratio": fractions.Fraction(1, 3)})

torch.serialization.set_crc32_options(False)
save("no_checksums", model().state_dict(), model().state_dict())
np.savez_compressed(HERE / "expected.npz", **expected)
