"""Real files, cut short or partly overwritten."""

import os
import resource

from corpus_files import EFFORT, files, for_each, place_for_copy, random_for

ALL = files("grib", "hdf5", "netcdf")


def cap_memory():
    # Sanitizers reserve terabytes of addresses.
    if "REPDIFF_SANITIZED" not in os.environ:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def end_of_data(path, content):
    if path.parent.name != "grib":
        return len(content) * 9 // 10
    return content.index(b"7777", content.rindex(b"GRIB")) + 4


@for_each(ALL)
def test_a_file_cut_short_never_passes(repdiff, path, tmp_path):
    content = path.read_bytes()
    end = end_of_data(path, content)
    copy = place_for_copy(path, tmp_path)
    for size in [end - 1, *random_for(path).integers(1, end, EFFORT)]:
        copy.write_bytes(content[:size])
        run = repdiff("-q", path, copy)
        assert run.returncode in (1, 2), f"cut at {size}"
        assert run.stderr


@for_each(ALL)
def test_overwritten_bytes_end_in_a_verdict(repdiff, path, tmp_path):
    content = path.read_bytes()
    random = random_for(path)
    copy = place_for_copy(path, tmp_path)
    seconds = 120 if "REPDIFF_SANITIZED" in os.environ else 20
    for attempt in range(2 * EFFORT):
        damaged = bytearray(content)
        # Headers lie near the start, and most can go wrong there.
        reach = min(len(content), (1024, len(content), 256, 4096)[attempt % 4])
        for at in random.integers(0, reach, random.integers(1, 5)):
            size = min(random.choice([1, 1, 4, 16]), len(content) - at)
            fillers = [random.bytes(size), b"\xff" * size, b"\0" * size]
            damaged[at : at + size] = fillers[random.integers(3)]
        copy.write_bytes(damaged)
        run = repdiff("-q", "--threads", 2, path, copy, timeout=seconds, preexec_fn=cap_memory)
        assert run.returncode in (0, 1, 2), f"attempt {attempt}: {run.stderr}"
        assert run.returncode == 0 or run.stderr, f"attempt {attempt}"
