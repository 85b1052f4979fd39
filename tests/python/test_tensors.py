"""PyTorch's tensors, against what torch.save writes."""

import pytest

from repdiff import compare

torch = pytest.importorskip("torch")

X = torch.linspace(1, 24, 24).reshape(2, 3, 4)
TYPES = "uint8 int16 int64 float16 bfloat16 float32 float64 complex64 complex128"
SAMPLES = {
    **{name: X.to(getattr(torch, name)) for name in f"{TYPES} float8_e4m3fn float8_e5m2".split()},
    "bool": X > 5,
    "transposed": X.bfloat16().permute(2, 0, 1),
    "offset": X[1, 1:],
    "expanded": X[0, 0].expand(3, 4),
    "parameter": torch.nn.Parameter(X),
}


@pytest.mark.parametrize("tensor", SAMPLES.values(), ids=SAMPLES)
def test_a_tensor_equals_what_torch_saves(tmp_path, tensor):
    rest = {"scalar": torch.tensor(2.0).bfloat16(), "empty": X[:0]}
    torch.save(tensor, tmp_path / "lone.pt")
    torch.save({"x": tensor, **rest}, tmp_path / "many.pt")
    assert compare(tmp_path / "lone.pt", tensor).verdict == "identical"
    assert compare(tmp_path / "many.pt", {"x": tensor, **rest}).verdict == "identical"
    assert not compare(tmp_path / "many.pt", {"x": torch.zeros_like(tensor), **rest})


def test_lazy_and_sparse_tensors_are_compared_by_their_values():
    z = torch.complex(X, 2 * X)
    assert compare(z.conj(), torch.complex(X, -2 * X), exact=True)
    assert compare(z[0, 0, :1].conj().imag, -2 * X[0, 0, :1], exact=True)
    assert compare(X.to_sparse(), X, exact=True)


def test_tensors_pair_with_arrays():
    assert compare({"x": X}, {"x": X.numpy()}, exact=True)


def test_a_tensor_without_values_is_refused():
    with pytest.raises(NotImplementedError, match="meta"):
        compare(X, X.to("meta"))


@pytest.mark.filterwarnings("ignore")
def test_a_wrapper_is_refused():
    with pytest.raises(TypeError):
        compare(X, torch.masked.masked_tensor(X, X > 5))
