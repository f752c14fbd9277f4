"""What the command-line tests share: making files, running the program, and reading results."""

import fcntl
import functools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Sequence

PROGRAM = os.path.abspath(os.environ["AVDENOISE"])
SHIM = Path(__file__).resolve().with_name("failing_disk.c")
TIMEOUT = 300  # seconds; only a hang takes this long
for variable in [name for name in os.environ if name.startswith(("AVDENOISE_", "AVD_STANDIN_"))]:
    del os.environ[variable]
os.environ["AVDENOISE_BACKEND"] = "cpu"

LAST_LINE = rb"avdenoise: .*: \d+ frames? at [\d.]+ fps on .*\n"

Result = subprocess.CompletedProcess[bytes]


def tool(name: str, arguments: str) -> bytes:
    """Runs ffmpeg or ffprobe with arguments split at spaces, and returns its output."""
    return subprocess.run([name, "-v", "error", *arguments.split()], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, check=True, timeout=TIMEOUT).stdout


def ffmpeg(arguments: str) -> bytes:
    return tool("ffmpeg", arguments)


def probe(name: str, arguments: str = "-show_streams -show_format -show_chapters") -> Any:
    return json.loads(tool("ffprobe", f"-of json {arguments} {name}"))


def picture(size: str = "96x64", frames: int = 12) -> str:
    """ffmpeg's arguments for a moving, noise-free input at 25 frames a second."""
    return (f"-f lavfi -i testsrc2=size=96x64:rate=25,eq=contrast=0.6:saturation=0.4,"
            f"scale={size},setsar=1,trim=end_frame={frames}")


NOISE = "noise=alls=20:allf=t"
TONE = "-f lavfi -i sine=sample_rate=48000:duration=0.48"
KEEP_TIMES = "-fps_mode passthrough -enc_time_base 1/1000"


@functools.cache
def ffmpeg_once(arguments: str) -> bytes:
    """For what depends on no file. Starting ffmpeg takes longer than most of its jobs here."""
    return ffmpeg(arguments)


def make_noisy(name: str, size: str = "96x64", frames: int = 12, options: str = "") -> None:
    source = f"{picture(size, frames)},{NOISE}"
    # A child's peak memory starts from this process's, so large clips must stay out of it.
    small = math.prod(map(int, size.split("x"))) * frames < 1_000_000
    if small and name.endswith(".y4m") and not options:
        Path(name).write_bytes(ffmpeg_once(f"{source} -f yuv4mpegpipe -"))
    else:
        ffmpeg(f"{source} {options} {name}")


def make_turned(name: str, degrees: int, options: str = "") -> None:
    """A noisy clip that is labelled to be shown turned."""
    make_noisy("unturned.mov", options=f"-y {options}")
    if b"-display_rotation" in ffmpeg_once("-h long"):
        ffmpeg(f"-y -display_rotation {degrees} -i unturned.mov -c copy {name}")
    else:
        ffmpeg(f"-y -i unturned.mov -c copy -metadata:s:v rotate={degrees} {name}")
    os.remove("unturned.mov")


def pixels(name: str) -> bytes:
    return ffmpeg(f"-i {name} -map 0:v:0 {KEEP_TIMES} -f rawvideo -")


def error(a: Sequence[int], b: Sequence[int]) -> float:
    return math.dist(a, b) / math.sqrt(len(a))


def frame_times(name: str) -> list[float]:
    frames = probe(name, "-select_streams v:0 -show_entries frame=pts_time")["frames"]
    return [float(frame["pts_time"]) for frame in frames]


def video(name: str) -> Any:
    return probe(name, "-select_streams v:0 -show_streams")["streams"][0]


def sound_seconds(name: str) -> list[float]:
    """Of each stream, as it is decoded."""
    found = probe(name, "-select_streams a -show_entries stream=index,sample_rate:"
                        "frame=stream_index,nb_samples")
    return [sum(f["nb_samples"] for f in found["frames"] if f["stream_index"] == stream["index"]) /
            int(stream["sample_rate"]) for stream in found["streams"]]


def make_long(name: str, options: str = "", filters: str = "", frames: int = 360) -> None:
    """Tiny frames, with a cut, and enough of them that a range near the end can be sought."""
    source = f"{picture('48x32', frames)},negate=enable='gte(n,290)'"
    ffmpeg(f"{source},{NOISE}{filters} {options} {name}")


VARIABLE_RATE = ",settb=1/1000,setpts='40*N+13*mod(N,3)+500*gte(N,100)'"

# name, encoder, its options, filters, and whether decoding can start in the middle
LONG_FILES = [
    ("plain.y4m", "wrapped_avframe", "", "", True),
    ("open-gop.mp4", "libx264", "-g 30 -x264-params open-gop=1:b-adapt=0:scenecut=0", "", True),
    ("open-gop.mkv", "libx265", "-preset ultrafast -x265-params keyint=30:log-level=none", "",
     True),
    ("variable.mkv", "libx264", f"-g 30 {KEEP_TIMES}", VARIABLE_RATE, True),
    ("broadcast.ts", "mpeg2video", "-q:v 2 -bf 2", "", True),
    ("disc.mpg", "mpeg2video", "-q:v 2 -bf 2", "", None),
    ("rgb.mov", "png", "", "", True),
    ("hybrid.ts", "mpeg2video", "-q:v 2 -flags +ildct", ",setfield=tff", True),
    ("refresh.mkv", "libx264", "-g 30 -intra-refresh 1 -refs 1", "", None),
    ("no-times.avi", "libx264", "-g 30", "", False),
    ("bare.h264", "libx264", "-g 30", "", False),
]


def generated_files(kind: str) -> Path:
    """The folder that make-ordinary-files or make-hard-files fills. It is made once, and kept in
    $AVD_TEST_FILES or else beside the program."""
    script = Path(__file__).resolve().with_name(f"make-{kind}-files")
    folder = Path(os.environ.get("AVD_TEST_FILES") or Path(PROGRAM).with_name("test-files"), kind)
    folder.mkdir(parents=True, exist_ok=True)
    done = folder / "done"
    with open(folder / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists() or done.stat().st_mtime < script.stat().st_mtime:
            subprocess.run([script, folder], stdin=subprocess.DEVNULL, stdout=sys.stderr,
                           check=True)
            done.touch()
    return folder


class TestCase(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="avdenoise-test-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        cache = tempfile.TemporaryDirectory(prefix="avdenoise-cache-")
        self.addCleanup(cache.cleanup)
        os.environ["XDG_CACHE_HOME"] = cache.name

    def need_encoder(self, name: str) -> None:
        if f" {name} ".encode() not in ffmpeg_once("-encoders"):
            self.skipTest(f"this FFmpeg has no {name}")

    def with_shim(self, call: str) -> dict[str, str]:
        """An environment in which failing_disk.c spoils this call."""
        if not shutil.which("cc") or not Path("/proc/self/fd").exists():
            self.skipTest("the shim needs a compiler and /proc")
        shim = Path(os.environ["XDG_CACHE_HOME"], "shim.so")
        if not shim.exists():
            subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", shim, SHIM],
                           check=True)
        return {**os.environ, "LD_PRELOAD": str(shim), "FAILING_CALL": call,
                "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def denoise(self, *arguments: str, status: int = 0, last_line: bool = False,
                **options: Any) -> Result:
        """Unless it is asked for, the line that ends every good run is taken out of stderr."""
        options.setdefault("stdout", subprocess.PIPE)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        result = subprocess.run([PROGRAM, *arguments], stderr=subprocess.PIPE, timeout=TIMEOUT,
                                **options)
        self.assertEqual(result.returncode, status, result.stderr.decode(errors="replace"))
        if not last_line:
            result.stderr = re.sub(LAST_LINE, b"", result.stderr)
        return result

    def assert_one_line(self, result: Result, pattern: str) -> None:
        self.assertRegex(result.stderr.decode(), rf"\Aavdenoise: {pattern}.*\n\Z")

    def assert_refused(self, status: int, pattern: str, *arguments: str, **options: Any) -> None:
        """One line, the status, and no file made or changed."""
        def files() -> dict[Path, bytes]:
            return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

        before = files()
        result = self.denoise(*arguments, status=status, **options)
        self.assert_one_line(result, pattern)
        self.assertFalse(result.stdout)
        self.assertEqual(files(), before)


def main() -> None:
    """Runs the tests of the main module, or the tests and classes named, and prints TAP."""
    module, loader = sys.modules["__main__"], unittest.defaultTestLoader
    names = sys.argv[1:]
    suites: Any = loader.loadTestsFromModule(module)
    tests = [test for suite in suites for test in suite
             if not names or set(test.id().split(".")) & set(names)]
    print(f"1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        result = unittest.TestResult()
        test.run(result)
        verdict = "ok" if result.wasSuccessful() else "not ok"
        skip = f" # SKIP {result.skipped[0][1]}" if result.skipped and verdict == "ok" else ""
        print(f"{verdict} {number} {test.id().partition('.')[2]}{skip}", flush=True)
        for case, trace in result.failures + result.errors:
            print(*(f"# {line}" for line in [str(case), *trace.splitlines()]), sep="\n")
