"""Times PyTorch on part of what bench_gpu computes: the extremes of a - b, and two norms."""

import statistics
import time

import torch

COUNT = 1 << 28


def summarise(a: torch.Tensor, b: torch.Tensor) -> list[float]:
    diff = a - b
    least, greatest = torch.aminmax(diff)
    norms = [torch.linalg.vector_norm(diff), torch.linalg.vector_norm(a + b)]
    return list(torch.stack([least, greatest, *norms]).tolist())


def median_ms(a: torch.Tensor, b: torch.Tensor) -> float:
    times = []
    for _ in range(15):
        start = time.perf_counter()
        summarise(a, b)
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def main() -> None:
    for name, dtype in (("f32", torch.float32), ("f64", torch.float64)):
        a = torch.randn(COUNT, dtype=dtype, device="cuda")
        b = torch.nextafter(a, torch.randn_like(a))
        times = [median_ms(a[:count], b[:count]) for count in (COUNT, 1 << 22, 1 << 12)]
        columns = ", ".join(f"{ms:.3f} ms" for ms in times)
        print(f"PyTorch {torch.__version__} {name}, 2^28, 2^22 and 2^12 pairs: {columns}")


if __name__ == "__main__":
    main()
