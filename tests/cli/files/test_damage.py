"""The ordinary files, damaged in seeded ways: no crash, hang or leak, and no stray file."""

import os
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import PROGRAM, TIMEOUT, TestCase, generated_files, main

WAYS = 300 if b"__asan_init" in Path(PROGRAM).read_bytes() else 60
SEED = int(os.environ.get("DAMAGE_SEED", "0"))
SANITIZER_STATUS = 99  # in place of 1, which is also that of a clean refusal


def damage(data: bytearray, chance: random.Random) -> str:
    """Headers lie at either end of a file, and so get most of the blows."""
    def place() -> int:
        near = min(int(2 ** chance.uniform(2, 12)), len(data) - 1)
        return chance.choice([near, len(data) - 1 - near, chance.randrange(len(data))])

    kind = chance.choice(["cut", "flip", "extremes", "zeros", "remove", "repeat"])
    start, length = place(), int(2 ** chance.uniform(0, 14))
    if kind == "cut":
        del data[start:]
    elif kind == "flip":
        for _ in range(chance.randint(1, 30)):
            data[place()] ^= 1 << chance.randrange(8)
    elif kind == "extremes":
        data[start:start + 4] = chance.choice([b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff",
                                               b"\x80\0\0\0", b"\0\0\0\0"])
    elif kind == "zeros":
        data[start:start + length] = bytes(length)
    elif kind == "remove":
        del data[start:start + length]
    else:
        data[start:start] = data[start:start + length]
    return kind


def try_one(source: Path, way: int) -> tuple[int, str]:
    """Returns the exit status, and what is wrong if anything is."""
    chance = random.Random(f"{SEED} {way}")
    data = bytearray(source.read_bytes())
    kind = damage(data, chance)
    folder = Path(str(way))
    folder.mkdir()
    damaged = folder / f"in{source.suffix}"
    damaged.write_bytes(data)

    # The filter and good encoders are slow, and see the same kind of frames whatever the damage.
    output, *options = chance.choice(["out.y4m", "out.nut -c rawvideo", "out.mkv -c ffvhuff",
                                      "out.mov -c mpeg4"]).split()
    options += ["-p", "veryfast", "-s", "1" if way % 30 == 0 else "0", "-j", chance.choice("12")]
    piped = chance.random() < 0.25
    environment = {**os.environ, **{name: f"{os.environ.get(name, '')}:exitcode={SANITIZER_STATUS}"
                                    for name in ["ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"]}}
    result = subprocess.run([PROGRAM, "-q", *options, "-" if piped else damaged, folder / output],
                            input=bytes(data) if piped else b"", stderr=subprocess.PIPE,
                            env=environment, timeout=TIMEOUT)

    status = result.returncode
    damaged.unlink()
    left = os.listdir(folder)
    (folder / output).unlink(missing_ok=True)
    if (status in [0, 1, 3] and left == ([] if status == 1 else [output]) and
            (status == 0 or result.stderr)):
        return status, ""
    return status, (f"way {way}, {kind} in {source.name} to {output}: status {status}, "
                    f"left {left}\n{result.stderr.decode(errors='replace')}")


class Damage(TestCase):
    def test_every_way_ends_in_order(self) -> None:
        files = sorted(path for path in (generated_files("ordinary") / "good").glob("*")
                       if path.is_file())
        if not files:
            self.skipTest("this FFmpeg cannot make the files")
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            results = list(pool.map(lambda way: try_one(files[way % len(files)], way), range(WAYS)))
        faults = [fault for _, fault in results if fault]
        self.assertFalse(faults, "\n".join(faults))
        self.assertEqual({status for status, _ in results}, {0, 1, 3})


if __name__ == "__main__":
    main()
