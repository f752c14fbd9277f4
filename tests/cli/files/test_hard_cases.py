"""Every row of the cases.tsv that make-hard-files writes, with the result that it asks for."""

import json
import re
import shutil
import subprocess
from pathlib import Path

from harness import (TIMEOUT, TestCase, ffmpeg, frame_times, generated_files, main, pixels, probe,
                     sound_seconds, video)
from structure import ENTRY, boxes, find_boxes

FILES = generated_files("hard")
FAST = ["-p", "veryfast"]


def frame_values(name: str, *keys: str) -> list[tuple[object, ...]]:
    frames = probe(name, f"-select_streams v:0 -show_entries frame={','.join(keys)}")["frames"]
    return [tuple(frame[key] for key in keys) for frame in frames]


def end_of(name: str, stream: str) -> float:
    packets = probe(name, f"-select_streams {stream} -show_packets")["packets"]
    return max(float(packet["pts_time"]) + float(packet["duration_time"]) for packet in packets)


def mkvmerge(name: str) -> object:
    found = subprocess.run(["mkvmerge", "-J", name], stdout=subprocess.PIPE, timeout=TIMEOUT)
    kept = ["codec_id", "language_ietf", "uid", "display_dimensions"]
    return [[track["properties"].get(key) for key in kept]
            for track in json.loads(found.stdout)["tracks"]]


class HardCases(TestCase):
    """Each test is named after its file."""

    def setUp(self) -> None:
        super().setUp()
        rows = (FILES / "cases.tsv").read_text().splitlines()
        self.names = {"test_" + re.sub(r"\W", "_", row.split()[0]): row.split()[0] for row in rows}
        self.source = self.names.get(self._testMethodName, "")
        if self.source and not (FILES / self.source).exists():
            self.skipTest("this machine's tools cannot make the file")
        if self.source:
            shutil.copy(FILES / self.source, self.source)

    def run_into(self, output: str, *options: str, status: int = 0) -> str:
        return self.denoise(*FAST, *options, self.source, output, status=status).stderr.decode()

    def assert_quiet(self, output: str) -> None:
        self.assertEqual(self.run_into(output), "")

    def assert_needs_leave(self, output: str, what: str) -> None:
        self.assert_refused(1, f"{output}: this would lose .*{what}.*--allow-loss", self.source,
                            output)
        self.assertRegex(self.run_into(output, "-q", "--allow-loss"), f"dropping .*{what}")
        self.assertTrue(pixels(output))

    def test_every_row_has_a_test(self) -> None:
        self.assertEqual(len(self.names), 29)
        self.assertLessEqual(set(self.names), set(dir(self)))

    def test_short_sound_mov(self) -> None:
        result = self.denoise(*FAST, self.source, "out.mxf", last_line=True)
        self.assert_one_line(result, ".*: 100 frames at")
        self.assertEqual(len(frame_times("out.mxf")), 100)
        sound = ffmpeg(f"-i {self.source} -f s16le -")
        self.assertTrue(ffmpeg("-i out.mxf -f s16le -") == sound + bytes(3 * len(sound)))

    def test_short_sound_avi(self) -> None:
        self.run_into("out.dv")
        self.assertEqual(len(frame_times("out.dv")), 50)
        sound = ffmpeg(f"-i {self.source} -f s16le -")
        self.assertTrue(ffmpeg("-i out.dv -f s16le -") == sound + bytes(3 * len(sound)))

    def test_odd_10bit_mkv(self) -> None:
        self.run_into("out.y4m", "-s0")
        self.assertEqual(len(frame_times("out.y4m")), 10)
        self.assertTrue(pixels("out.y4m") == pixels(self.source))

    def test_held_frames_ogv(self) -> None:
        times = frame_times(self.source)
        for output in ["out.mkv", "out.ogv"]:
            self.run_into(output)
            kept = frame_times(output)  # Matroska starts with the sound, 3 ms earlier
            self.assertEqual([round(time - kept[0], 2) for time in kept], times)

    def test_gap_mov(self) -> None:
        for output in ["out.y4m", "out.mxf"]:
            self.assertIn("repeating frames", self.run_into(output))
            frames = re.findall(rb"\w{32}\n", ffmpeg(f"-i {output} -map 0:v -f framemd5 -"))
            self.assertEqual(len(frames), 150)
            self.assertEqual([n for n, frame in enumerate(frames) if frame == frames[24]],
                             list(range(24, 101)))
        self.assertEqual(sound_seconds("out.mxf"), [6])

    def test_pulldown_vob(self) -> None:
        for output in ["out.y4m", "out.m2v"]:
            self.assert_quiet(output)
            self.assertEqual(len(frame_values(output, "width")), 192)
            self.assertEqual(video(output)["r_frame_rate"], "24000/1001")
        piped = self.denoise(*FAST, "-", "-", input=Path(self.source).read_bytes()).stdout
        self.assertTrue(piped == Path("out.y4m").read_bytes())

    def test_two_recordings_mpg(self) -> None:
        self.run_into("out.mkv")
        self.assertEqual(len(frame_times("out.mkv")), 200)
        for stream in "va":
            self.assertAlmostEqual(end_of("out.mkv", stream), 8, delta=0.04)

    def test_aspect_change_ts(self) -> None:
        self.assert_quiet("out.ts")
        aspects = frame_values("out.ts", "sample_aspect_ratio")
        self.assertEqual(aspects, [("12:11",)] * 10 + [("16:11",)] * 10)

    def test_size_change_mkv(self) -> None:
        self.assert_quiet("out.mkv")
        self.assertEqual(frame_values("out.mkv", "width", "height"),
                         [(160, 120)] * 10 + [(640, 360)] * 10)
        self.assertEqual(frame_times("out.mkv"), frame_times(self.source))

    def test_full_range_mkv(self) -> None:
        self.assertIn("converting to limited range", self.run_into("out.avi"))
        self.assertEqual(set(ffmpeg("-i out.avi -pix_fmt rgb24 -sws_flags accurate_rnd+"
                                    "full_chroma_int -f rawvideo -")), {16})

    def test_upright_mp4(self) -> None:
        upright = ffmpeg(f"-i {self.source} -frames:v 1 -pix_fmt gray -f rawvideo -")
        for output in ["out.mkv", "out.png"]:
            self.assertNotIn("dropping", self.run_into(output, "-s0", "--lossless", "--frames=1"))
            shown = ffmpeg(f"-i {output} -pix_fmt gray -f image2pipe -c:v pgm -")
            self.assertTrue(shown.startswith(b"P5\n96 128\n"))
            errors = sorted(abs(a - b) for a, b in zip(shown[-len(upright):], upright))
            self.assertLessEqual(errors[len(errors) // 2], 3)

    def test_aac_mp4(self) -> None:
        self.assertRegex(self.run_into("out.webm"), r"converting stream 1 \(audio, aac\) to opus")
        self.assertEqual(probe("out.webm")["streams"][1]["codec_name"], "opus")
        self.assertAlmostEqual(sound_seconds("out.webm")[0], 1, delta=0.03)

    def test_once_gif(self) -> None:
        self.assert_quiet("out.gif")
        file = Path("out.gif").read_bytes()
        self.assertNotIn(b"NETSCAPE", file)
        self.assertEqual(re.findall(b"\x21\xf9\4.(..).\0,", file, re.S),
                         [b"\4\0"] * 9 + [b"\x2c\1"])

    def test_pid256_ts(self) -> None:
        self.assert_quiet("out.m2ts")
        self.assertEqual(frame_times("out.m2ts"), frame_times(self.source))

    def test_h264_mxf(self) -> None:
        for options in ["-y", "-yclibx264"]:
            self.run_into("out.mxf", options)
            self.assertEqual([video("out.mxf")[key] for key in ["codec_name", "pix_fmt"]],
                             ["h264", "yuv422p10le"])
            self.assertEqual(len(frame_values("out.mxf", "width")), 10)

    def test_camcorder_MOD(self) -> None:
        for output, container in [("out.MOD", "mpeg"), ("out.vro", "mpeg"), ("out.ps", "mpeg"),
                                  ("out.tod", "mpegts"), ("out.trp", "mpegts"), ("out.lrv", "mov"),
                                  ("out.qt", "mov"), ("out.divx", "avi"), ("out.mk3d", "matroska")]:
            self.run_into(output)
            self.assertEqual(probe(output)["format"]["format_name"].split(",")[0], container)
        shutil.copy("out.mk3d", "in.recording")
        self.denoise(*FAST, "in.recording", "out.recording")
        self.assertIn("matroska", probe("out.recording")["format"]["format_name"])

    def test_cut_ogv(self) -> None:
        said = self.run_into("out.mp4", "-q", status=3)
        self.assertRegex(said, f"damaged .*saved {len(frame_times('out.mp4'))} frames")

    def test_captions_mp4(self) -> None:
        self.assert_quiet("out.mp4")
        self.assertIn(b"ABCDEFGHIJKLMNOPQRSTUVWX",
                      ffmpeg("-f lavfi -i movie=out.mp4[out+subcc] -map 0:s -f srt -"))

    def test_dolby_h264_mp4(self) -> None:
        self.assert_quiet("out.mp4")
        self.assertEqual(find_boxes("out.mp4", f"{ENTRY}/avc1/dvvC"),
                         [bytes([1, 0, 18, 13, 32]) + bytes(19)])

    def test_hdr_ts(self) -> None:
        self.assert_quiet("out.ts")
        first = probe("out.ts", "-show_frames -read_intervals %+#1")["frames"][0]
        self.assertIn("10000000/10000", [data.get("max_luminance")
                                         for data in first["side_data_list"]])

    def test_itunes_mp4(self) -> None:
        self.assert_quiet("out.mp4")
        list_of_tags, = find_boxes("out.mp4", "moov/udta/meta/ilst")
        self.assertIn(b"sonm", list_of_tags)
        self.assertEqual([list_of_tags], find_boxes(self.source, "moov/udta/meta/ilst"))

    def test_camera_mp4(self) -> None:
        self.assert_quiet("out.mp4")
        for path in [f"{ENTRY}/hvc1/amve", "moov/udta", "uuid", "sefd"]:
            self.assertEqual(len(find_boxes("out.mp4", path)), 1)
            self.assertEqual(find_boxes("out.mp4", path), find_boxes(self.source, path))
        self.assertRegex(self.run_into("out.mkv"), r"\(GPMF, amve, XMP, sefd\).*\.mp4 keeps it")

    def test_two_views_mp4(self) -> None:
        self.assert_needs_leave("out.mp4", "second view")
        self.assertNotIn(b"lhvC", Path("out.mp4").read_bytes())

    def test_index_first_mp4(self) -> None:
        self.run_into("out.mp4", "-s0", "--lossless")
        order = [kind for kind, _ in boxes(Path("out.mp4").read_bytes()) if kind != "free"]
        self.assertEqual(order, ["ftyp", "moov", "mdat"])
        self.assertTrue(pixels("out.mp4") == pixels(self.source))

    def test_webvtt_mkv(self) -> None:
        self.assert_quiet("out.mkv")
        self.assertEqual(mkvmerge("out.mkv"), mkvmerge(self.source))
        subprocess.run("mkvextract -q out.mkv tracks 1:out.vtt".split(), check=True)
        self.assertIn("00:00:00.100 --> 00:00:00.600\nhello", Path("out.vtt").read_text())
        self.run_into("out.mp4")
        self.assertIn(b"00:00:00,100 --> 00:00:00,600\nhello", ffmpeg("-i out.mp4 -f srt -"))

    def test_cropped_mkv(self) -> None:
        self.assert_quiet("out.mkv")
        self.assertEqual(mkvmerge("out.mkv"), mkvmerge(self.source))
        for line in [b"pt-BR", b"crop top: 16", b"crop bottom: 16"]:
            self.assertIn(line, subprocess.check_output(["mkvinfo", "out.mkv"]))
        chapters = [subprocess.check_output(["mkvextract", name, "chapters", "-"])
                    for name in ["out.mkv", self.source]]
        self.assertIn(b"Inner", chapters[0])
        self.assertEqual(*chapters)

    def test_photo_jpg(self) -> None:
        self.assert_quiet("out.jpg")
        source = Path(self.source).read_bytes()
        labels = source[:source.index(b"OWNER") + 5]
        self.assertIn(b"RATING5", labels)
        self.assertTrue(Path("out.jpg").read_bytes().startswith(labels))

    def test_two_pages_tif(self) -> None:
        self.assert_needs_leave("out.tif", "second page")

    def test_scan_dpx(self) -> None:
        self.assertEqual(self.run_into("out.dpx", "-s0"), "")
        source, result = Path(self.source).read_bytes(), Path("out.dpx").read_bytes()
        self.assertEqual((result[260:266], result[801:803]), (b"REEL 1", b"\1\1"))
        self.assertTrue(result == source)


if __name__ == "__main__":
    main()
