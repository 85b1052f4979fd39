"""JAX's arrays, and with them the types of ml_dtypes."""

import numpy as np
import pytest

from repdiff import compare

jnp = pytest.importorskip("jax.numpy")

TYPES = {
    "bfloat16": "bf16",
    "float32": "f32",
    "float8_e4m3fn": "f8e4m3",
    "float8_e5m2": "f8e5m2",
    "int32": "i32",
}


@pytest.mark.parametrize(("dtype", "name"), TYPES.items())
@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: {"params": {"w": x}}])
def test_type_and_values_arrive(dtype, name, wrap):
    a, b = jnp.array([[1, 2], [3, 4]], dtype), jnp.array([[1, 2], [6, 4]], dtype)
    assert compare(wrap(a), wrap(np.asarray(a)), exact=True)
    [variable] = compare(wrap(a), wrap(b))["files"][0]["variables"]
    assert variable["dtype"] == name
    assert variable["worst"] == {"index": [1, 0], "a": 3, "b": 6}


def test_a_scalar_of_bfloat16():
    assert compare(jnp.bfloat16(3), np.asarray(jnp.bfloat16(3))[()], exact=True)


def test_a_type_that_the_program_lacks_is_refused():
    with pytest.raises(TypeError, match="int4"):
        compare(jnp.zeros(4, "int4"), jnp.zeros(4, "int4"))
