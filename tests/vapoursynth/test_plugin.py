"""The plug-in in a real VapourSynth, beside the program."""

import gc
import os
import random
import subprocess
import sys
import time
import weakref
from pathlib import Path
from typing import Any, Iterable

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from harness import NOISE, PROGRAM, TIMEOUT, TestCase  # noqa: E402
from harness import ffmpeg, main, picture, pixels, probe  # noqa: E402
from host import PLUGIN, Source, fetch, load_plugin, to_bytes, vs  # noqa: E402
from usage.test_drivers import DriverTest  # noqa: E402

BUILD = Path(PROGRAM).parent
HOST = Path(__file__).resolve().with_name("host.py")
PRELOAD = os.environ.pop("LD_PRELOAD", "")  # a sanitizer, which ffmpeg has no use for
THREADS = 8
WIDTH, HEIGHT = 48, 32
CONTEXT = 250  # more frames than a seek reads with the presets used here
FAST = {"preset": "veryfast"}


def denoise(clip: Any, **arguments: Any) -> Any:
    return clip.avdenoise.Denoise(**{"backend": "cpu", "threads": 1, **arguments})


def shuffled(numbers: Iterable[int]) -> list[int]:
    result = list(numbers)
    random.Random(1).shuffle(result)
    return result


def make_source(frames: int, formats: str = "yuv420p YUV420P8") -> Source:
    """Writes the file "in", with 20 pictures that come thrice each, and a cut at frame 290."""
    theirs, ours = formats.split()
    repeats = "setpts='(N+2*clip(N-200,0,20))/25/TB',fps=25"
    ffmpeg(f"-y {picture(f'{WIDTH}x{HEIGHT}', frames)},negate=enable='gte(n,250)',{NOISE},"
           f"{repeats},trim=end_frame={frames} -pix_fmt {theirs} -c:v ffv1 -level 3 "
           "-f matroska in")
    return Source(pixels("in"), WIDTH, HEIGHT, ours)


def blank_source(frames: int) -> Source:
    return Source(bytes(16 * 16 * frames), 16, 16, "GRAY8")


class PluginTest(TestCase):
    def assert_as_program(self, source: Source, order: Iterable[int], **arguments: Any) -> None:
        options = [f"--{key.replace('_', '-')}={value}" for key, value in arguments.items()]
        Path("out.y4m").write_bytes(self.denoise(*options, "in", "-").stdout)
        expected, size = pixels("out.y4m"), source.frame_size
        self.assertEqual(len(expected), len(source.data))
        self.assertTrue(expected != source.data)
        wrong = [n for n, frame in fetch(denoise(source.clip, **arguments), order, THREADS)
                 if to_bytes(frame) != expected[n * size:(n + 1) * size]]
        self.assertEqual(wrong, [])


class Pictures(PluginTest):
    def test_random_order_with_tubes(self) -> None:
        self.assert_as_program(make_source(400), shuffled(range(400))[:50] + [399, 0, 290, 289])

    def test_random_order_with_nlmeans(self) -> None:
        self.assert_as_program(make_source(400), shuffled(range(400))[:50], algorithm="nlmeans")

    def test_seeks_with_several_rounds(self) -> None:
        self.assert_as_program(make_source(400), [399, 291, 230, 230, 229, 0], preset="slow")

    def test_in_order_and_backwards(self) -> None:
        self.assert_as_program(make_source(400), [*range(400), *reversed(range(400))], **FAST)

    def test_every_setting(self) -> None:
        source = make_source(6)
        self.assert_as_program(source, range(6), preset="fast", strength=0.8, luma_strength=1.5,
                               chroma_strength=0.5, sigma=6)
        self.assert_as_program(source, range(6), algorithm="nlmeans", temporal_radius=1,
                               search_radius=5, patch_radius=3)
        self.assert_as_program(source, range(6), dust=2, deflicker=0.5, **FAST)

    def test_formats(self) -> None:
        for formats in ["gray GRAY8", "gray16le GRAY16", "yuv411p YUV411P8",
                        "yuv422p10le YUV422P10", "yuv444p16le YUV444P16"]:
            with self.subTest(formats):
                self.assert_as_program(make_source(5, formats), shuffled(range(5)))

    def test_one_frame(self) -> None:
        self.assert_as_program(make_source(1), [0])

    def test_fields_follow_the_flags(self) -> None:
        Path("in").write_bytes(b"".join(
            ffmpeg(f"{picture(f'{WIDTH}x{HEIGHT}', length)},{NOISE}{flags} -q:v 1 -f mpeg2video -")
            for length, flags in [(190, ""), (50, ",setfield=tff -flags +ildct"), (160, "")]))
        source = Source(pixels("in"), WIDTH, HEIGHT)
        frames = probe("in", "-show_entries frame=interlaced_frame")["frames"]
        source.field_based = [2 * frame["interlaced_frame"] for frame in frames]
        self.assertEqual(source.field_based, [0] * 190 + [2] * 50 + [0] * 160)
        self.assert_as_program(source, [*shuffled(range(400))[:30], *range(400)], **FAST)
        self.assert_as_program(source, range(180, 250), field_order="progressive", **FAST)

    def test_fields_on_request(self) -> None:
        self.assert_as_program(make_source(10), shuffled(range(10)), field_order="bff")

    def test_properties(self) -> None:
        source = make_source(400)
        clip = denoise(source.clip, chroma_strength=0, **FAST)
        whole = {n: dict(frame.props) for n, frame in fetch(clip, range(400), THREADS)}
        for n, frame in fetch(clip, [230, 5, 300], 1):
            self.assertEqual(dict(frame.props), whole[n])
        for n, properties in whole.items():
            luma, *chroma = properties.pop("AvdenoiseSigma")
            self.assertTrue(5 < luma < 20, luma)
            self.assertEqual(chroma, [0, 0])
            self.assertEqual(properties, dict(source.clip.get_frame(n).props))

    def test_several_instances(self) -> None:
        source = make_source(100)
        once = denoise(source.clip, threads=3, **FAST)
        stored = Source(b"".join(map(to_bytes, once.frames())), WIDTH, HEIGHT)
        expected = list(map(to_bytes, denoise(stored.clip, **FAST).frames()))
        both = vs.core.std.Interleave([denoise(denoise(source.clip, **FAST), **FAST),
                                       denoise(once, **FAST)])
        for n, frame in fetch(both, shuffled(range(200))[:30], THREADS):
            self.assertTrue(to_bytes(frame) == expected[n // 2], n)


class Costs(TestCase):
    def reads(self, order: Iterable[int], at_once: int = THREADS) -> list[int]:
        source = blank_source(1200)
        for _ in fetch(denoise(source.clip, **FAST), order, at_once):
            pass
        return source.reads

    def test_in_order_reads_each_frame_once(self) -> None:
        for at_once in [1, THREADS, 3 * THREADS]:
            self.assertEqual(sorted(self.reads(range(1200), at_once)), list(range(1200)))

    def test_nearly_in_order_reads_each_frame_once(self) -> None:
        order = [start + n for start in range(0, 1200, 16) for n in shuffled(range(16))]
        self.assertEqual(sorted(self.reads(order)), list(range(1200)))

    def test_a_seek_reads_only_its_context(self) -> None:
        self.assertLess(len(self.reads([1000])), CONTEXT)

    def test_going_back_a_little_reads_nothing_again(self) -> None:
        reads = self.reads([*range(1000, 1100), *reversed(range(1070, 1100))], 1)
        self.assertEqual(len(reads), len(set(reads)))

    def test_going_backwards_seeks_once_in_a_stretch(self) -> None:
        self.assertLess(len(self.reads(reversed(range(1000, 1200)))), 10 * CONTEXT)

    def test_two_readers_have_a_stream_each(self) -> None:
        for gap in [20, 100, 900]:
            order = [n + offset for n in range(300) for offset in (0, gap)]
            self.assertLess(len(self.reads(order)), 600 + 2 * CONTEXT, gap)

    def test_seeks_at_once_hold_few_frames(self) -> None:
        blank = vs.core.std.BlankClip(None, 128, 128, vs.GRAY8, 100_000)
        used: list[int] = []

        def note_memory(n: int, f: Any) -> Any:
            used.append(core.used_cache_size)
            return f

        source = blank.std.ModifyFrame(blank, note_memory)
        source.std.SetVideoCache(mode=0)
        gc.collect()
        core = vs.core.core
        before = core.used_cache_size
        for _ in fetch(denoise(source, **FAST), range(1000, 17_000, 1000), 16):
            pass
        self.assertTrue(0 < max(used) - before < 100 * 128 * 128, max(used) - before)

    def test_freeing_lets_go_of_frames_and_threads(self) -> None:
        def threads() -> int:
            return len(os.listdir("/proc/self/task"))

        def passenger() -> None:
            """A property of every frame."""

        def mark(n: int, f: Any) -> Any:
            frame = f.copy()
            frame.props["Passenger"] = alive()
            return frame

        alive, before = weakref.ref(passenger), threads()
        blank = vs.core.std.BlankClip(None, 16, 16, vs.GRAY8, 1000)
        clip = denoise(blank.std.ModifyFrame(blank, mark), threads=100, **FAST)
        self.assertEqual([n for n in (0, 500) if "Passenger" in clip.get_frame(n).props], [0, 500])
        del passenger
        self.assertTrue(alive() and threads() > before + 50)
        del clip
        deadline = time.monotonic() + TIMEOUT  # a thread of the host may have the last reference
        while alive() or threads() > before + 50:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)


class Errors(TestCase):
    def test_bad_arguments(self) -> None:
        cases: list[tuple[dict[str, Any], str]] = [
            ({"preset": "placebo"}, "preset must be veryfast, "),
            ({"algorithm": ""}, "algorithm must be tubes or nlmeans"),
            ({"field_order": "top"}, "field_order must be auto, "),
            ({"strength": -1}, "strength must be from 0 to 100"),
            ({"luma_strength": float("nan")}, "luma_strength must be from 0 to 100"),
            ({"chroma_strength": 101}, "chroma_strength must be from 0 to 100"),
            ({"sigma": -1}, "sigma must be from 0 to 255"),
            ({"search_radius": 2}, 'search_radius needs algorithm="nlmeans"'),
            ({"algorithm": "nlmeans", "temporal_radius": 9}, "temporal_radius must be from 0 to 8"),
            ({"algorithm": "nlmeans", "patch_radius": 2**32}, "patch_radius must be from 0 to 4"),
            ({"backend": "metal"}, "backend must be auto, "),
            ({"device": -1}, "device must be from 0"),
            ({"threads": 0}, "threads must be from 1 to 256"),
            ({"backend": "cuda", "device": 999}, 'cannot open a device: .*backend="cpu"'),
        ]
        for arguments, pattern in cases:
            with self.subTest(pattern), self.assertRaisesRegex(vs.Error, f"^avdenoise: {pattern}"):
                denoise(blank_source(1).clip, **arguments)

    def test_rgb_and_floats_are_refused_with_a_remedy_that_works(self) -> None:
        for number in [vs.RGB24, vs.RGBS, vs.GRAYH, vs.YUV444PS]:
            clip = vs.core.std.BlankClip(None, 32, 32, number, 1)
            with self.subTest(clip.format.name):
                with self.assertRaisesRegex(vs.Error, f"{clip.format.name} is not ") as caught:
                    denoise(clip)
                remedy = str(caught.exception).partition("convert it with ")[2]
                denoise(eval(remedy, {"clip": clip, "vs": vs})).get_frame(0)

    def test_formats_that_vapoursynth_cannot_convert(self) -> None:
        sparse = vs.core.query_video_format(vs.YUV, vs.INTEGER, 8, 3, 0).id
        for number, pattern in [(sparse, "more than 4; denoise each"), (vs.GRAY32, "reduce its")]:
            with self.assertRaisesRegex(vs.Error, pattern):
                denoise(vs.core.std.BlankClip(None, 32, 32, number))

    def test_sizes(self) -> None:
        blank = vs.core.std.BlankClip
        clips = [blank(None, width, 16, vs.GRAY8) for width in (16, 32, 40_000)]
        with self.assertRaisesRegex(vs.Error, "size or format varies; fix both with"):
            denoise(vs.core.std.Splice(clips[:2], mismatch=True))
        with self.assertRaisesRegex(vs.Error, "40000x16 is too large; crop"):
            denoise(clips[2])
        odd = blank(None, 16, 18, vs.YUV420P8, 3).std.SetFieldBased(1)
        self.assertEqual(to_bytes(denoise(odd).get_frame(1)), to_bytes(odd.get_frame(1)))

    def test_an_error_upstream_fails_the_frames_that_need_it_and_no_more(self) -> None:
        source = make_source(400)
        expected = list(map(to_bytes, denoise(source.clip, **FAST).frames()))
        clip = denoise(source.clip, **FAST)
        source.broken = {100}
        for future in [clip.get_frame_async(n) for n in range(96, 112)]:
            self.assertIn("frame 100 is unreadable", str(future.exception(TIMEOUT)))
        self.assertTrue(to_bytes(clip.get_frame(390)) == expected[390])
        source.broken = set()
        for n, frame in fetch(clip, range(96, 112), THREADS):
            self.assertTrue(to_bytes(frame) == expected[n], n)


class EveryDriver(DriverTest):
    """A process probes only once, so each of these has its own."""

    def log_on(self, backends: str, env: dict[str, str]) -> str:
        Path("in.yuv").write_bytes(pixels("in.y4m"))
        self.denoise("in.y4m", "out.y4m")
        helper = Path("helper").resolve()
        helper.write_text(f'#!/bin/sh\n: >spawned\nexec "{BUILD}/avdenoise-probe" "$@"\n')
        helper.chmod(0o755)
        result = subprocess.run(
            [sys.executable, "-B", HOST, BUILD, "in.yuv", "32", "24", backends],
            env={**env, "AVDENOISE_PROBE_HELPER": str(helper), "LD_PRELOAD": PRELOAD},
            capture_output=True, timeout=TIMEOUT)
        self.assertEqual(result.returncode, 0, result.stderr.decode())
        self.assertTrue(result.stdout == pixels("out.y4m"))
        self.assertTrue(Path("spawned").exists())
        return result.stderr.decode()

    def test_one_that_works(self) -> None:
        self.assertIn(f"DEBUG avdenoise: denoising on {self.backend}: ",
                      self.log_on(self.backend, self.driver()))

    def test_one_that_crashes(self) -> None:
        self.assertRegex(self.log_on(f"{self.backend},cpu", self.driver(AVD_STANDIN_FAULT="crash")),
                         f"INFORMATION avdenoise: {self.backend} skipped: .*crashed")


class Cuda(EveryDriver):
    backend = "cuda"


class Vulkan(EveryDriver):
    backend = "vulkan"


del EveryDriver  # it runs only as a part of the classes above


def obstacle() -> str:
    if not (BUILD / PLUGIN).exists():
        return "the plug-in is not in this build"
    if not vs:
        return f"{sys.executable} has no VapourSynth"
    code = (BUILD / PLUGIN).read_bytes()
    if not PRELOAD and (b"__asan_init" in code or b"__tsan_init" in code):
        return "the plug-in's sanitizer is not in LD_PRELOAD"
    return ""


if __name__ == "__main__":
    if reason := obstacle():
        print(f"1..0 # SKIP {reason}")
    else:
        os.environ["AVDENOISE_PROBE_HELPER"] = str(BUILD / "avdenoise-probe")
        load_plugin(BUILD)
        vs.core.num_threads = THREADS
        main()
