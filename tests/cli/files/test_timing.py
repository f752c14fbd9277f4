"""No second is lost or gained, and sound stays with its picture."""

import os
import re
from pathlib import Path

from harness import (NOISE, TestCase, ffmpeg, frame_times, main, make_noisy, picture, pixels, probe,
                     sound_seconds)

FAST = ["-p", "veryfast"]
GAP = "-vf setpts=PTS+gte(N\\,{})*{}/TB -fps_mode passthrough"


def tone(seconds: float, rate: int = 48000) -> str:
    return f"-f lavfi -i sine=r={rate}:d={seconds}"


def loud_spans(name: str) -> list[tuple[float, float]]:
    """When there is sound, in seconds from the first frame, as a player would have it."""
    zero = frame_times(name)[0]
    spans: list[tuple[float, float]] = []
    ffmpeg(f"-y -copyts -i {name} -vn -c:a pcm_s16le -avoid_negative_ts disabled sound.mkv")
    for frame in probe("amovie=sound.mkv,asetnsamples=240,astats=metadata=1:reset=1",
                       "-f lavfi -show_frames")["frames"]:
        time = float(frame["pts_time"]) - zero
        if float(frame["tags"]["lavfi.astats.Overall.RMS_level"]) > -40:
            joins = bool(spans) and time - spans[-1][1] < 0.1
            spans.append((spans.pop()[0] if joins else time, time))
    return spans


def recording(container: str, sound: float, offset: float = 0) -> bytes:
    return ffmpeg(f"{picture(frames=25)},{NOISE} {tone(sound)} -c:v mpeg2video -bf 2 -c:a mp2 "
                  f"-output_ts_offset {offset} -f {container} -")


class Timing(TestCase):
    def assert_spans(self, name: str, expected: list[tuple[float, float]]) -> None:
        found = loud_spans(name)
        self.assertEqual(len(found), len(expected), (name, found))
        for span, wanted in zip(found, expected):
            for time, right in zip(span, wanted):
                self.assertAlmostEqual(time, right, delta=0.05, msg=(name, found))

    def test_joined_recordings_share_one_clock(self) -> None:
        for container in ["vob", "mpegts"]:
            for offsets in [(0, 0, 0), (0, 3600, 100)]:
                Path("in.mpg").write_bytes(b"".join(
                    recording(container, sound, offset)
                    for sound, offset in zip([0.5, 0.5, 1], offsets)))
                for output in ["out.mkv", "out.ts", "out.avi"]:
                    with self.subTest(container=container, offsets=offsets, output=output):
                        self.assertIn(b"joined recordings",
                                      self.denoise(*FAST, "-y", "-c", "mjpeg" if "avi" in output
                                                   else "mpeg2video", "in.mpg", output).stderr)
                        times = frame_times(output)
                        self.assertEqual([round(time - times[0], 2) for time in times],
                                         [frame / 25 for frame in range(75)])
                        self.assert_spans(output, [(0, 0.5), (1, 1.5), (2, 3)])

    def test_the_picture_waits_for_longer_sound(self) -> None:
        Path("in.mpg").write_bytes(recording("vob", 1.5) + recording("vob", 0.5))
        self.denoise(*FAST, "in.mpg", "out.mkv")
        times = frame_times("out.mkv")
        self.assertAlmostEqual(times[25] - times[0], 1.52, delta=0.041)
        self.assertAlmostEqual(sound_seconds("out.mkv")[0], sound_seconds("in.mpg")[0], delta=1e-3)

    def test_a_still_picture_under_sound_is_no_jump(self) -> None:
        make_noisy("in.ts", options=f"{tone(21)} {GAP.format(6, 20)} -c:v mpeg2video -c:a mp2")
        self.assertEqual(self.denoise(*FAST, "in.ts", "out.ts").stderr, b"")
        self.assertEqual(frame_times("out.ts"), frame_times("in.ts"))

    def test_containers_that_count_keep_sound_in_step(self) -> None:
        for offsets, frames, span in [((0.0, 0.4), 25, (0.4, 0.9)), ((0.4, 0.0), 35, (0.0, 0.5))]:
            ffmpeg(f"-y -itsoffset {offsets[0]} {picture(frames=25)},{NOISE} -itsoffset "
                   f"{offsets[1]} {tone(0.5, 44100)} -c:v mjpeg -c:a ac3 in.mkv")
            for output in ["out.avi", "out.mxf"]:
                self.assertNotIn(b"dropping", self.denoise(*FAST, "-y", "in.mkv", output).stderr
                                 .replace(b"dropping the colour", b""))
                self.assert_spans(output, [span])
                self.assertAlmostEqual(frame_times(output)[-1], (frames - 1) / 25, delta=1e-3)

    def test_the_last_frame_stays_until_the_sound_ends(self) -> None:
        make_noisy("in.mov", options=f"{tone(1)} -c:v prores_ks -c:a pcm_s16le")
        result = self.denoise(*FAST, "in.mov", "out.mxf", last_line=True)
        self.assertRegex(result.stderr, rb"repeating frames.*\n.* 24 frames at")
        self.assertEqual((len(frame_times("out.mxf")), sound_seconds("out.mxf")), (24, [0.96]))

    def test_parts_hold_gaps_like_one_run(self) -> None:
        make_noisy("in.mkv", frames=40, options=f"{tone(2.6)} {GAP.format(20, 1)} -c:a pcm_s16le")
        for options, output in [("", "y4m"), ("-c prores", "mxf"), ("-f mxf -c mpeg2video", "mxf")]:
            job = [*FAST, "-y", *options.split()] + ["--lossless"] * (output == "y4m")
            self.denoise(*job, "in.mkv", f"whole.{output}")
            for part in ["1/3", "2/3", "3/3"]:
                self.denoise(*job, "--part", part, "in.mkv", "parts")
            self.denoise("-y", "--join", "parts", "in.mkv", f"joined.{output}")
            self.assertEqual(len(frame_times(f"joined.{output}")), 65)
            if "mpeg2video" not in options:
                self.assertTrue(pixels(f"joined.{output}") == pixels(f"whole.{output}"))
        self.denoise(*FAST, "-c", "mpeg2video", "--part=1/1", "in.mkv", "unaware")
        said = self.denoise("--join", "unaware", "in.mkv", "short.mxf", status=1).stderr
        self.assertIn(b"this would lose the 1.00 s for which a frame is held", said)

    def test_a_gap_of_hours_is_not_filled(self) -> None:
        make_noisy("in.mkv", options=GAP.format(6, 3 * 3600))
        self.assert_refused(1, "out.y4m: this would lose the 10800.00 s", "in.mkv", "out.y4m")
        self.denoise("--allow-loss", "in.mkv", "out.y4m")
        self.assertEqual(len(frame_times("out.y4m")), 12)

    def test_chapters_follow_a_shift(self) -> None:
        Path("chapters.txt").write_text(
            ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=200\ntitle=One\n"
            "[CHAPTER]\nTIMEBASE=1/1000\nSTART=200\nEND=480\ntitle=Two\n")
        make_noisy("in.mp4", options=f"{tone(0.48, 8000)} -i chapters.txt -map_chapters 2 -c:a aac")
        self.denoise(*FAST, "in.mp4", "out.mkv")
        self.assertEqual(float(probe("out.mkv")["chapters"][1]["start_time"]),
                         frame_times("out.mkv")[5])

    def test_a_stream_that_begins_late_is_kept(self) -> None:
        for container, codec in [("vob", "ac3"), ("mpegts", "aac")]:
            silent = ffmpeg(f"{picture('48x32', 300)},{NOISE} -c:v mpeg2video -f {container} -")
            later = ffmpeg(f"{picture('48x32', 25)},{NOISE} {tone(1)} -c:v mpeg2video -c:a {codec} "
                           f"-f {container} " + "-tables_version 1 " * (codec == "aac") + "-")
            Path("in.mpg").write_bytes(silent + later)
            self.denoise(*FAST, "-y", "in.mpg", "out.mkv")
            self.assertEqual(len(frame_times("out.mkv")), 325)
            self.assert_spans("out.mkv", [(12, 13)])
            said = self.denoise(*FAST, "-", "piped.mkv", input=silent + later, status=1).stderr
            self.assertRegex(said, b"this would lose stream 1 .* appears in mid-file")


class Ends(TestCase):
    def test_a_cut_shows_wherever_it_falls(self) -> None:
        for name, options in [("in.ogv", "-c:v libvpx -c:a flac"), ("in.flv", "-c:v flv -c:a aac"),
                              ("in.wmv", "-c:v wmv2 -c:a wmav2")]:
            self.need_encoder(options.split()[1])
            make_noisy(name, frames=75, options=f"{tone(3, 44100)} {options} -b:v 200k -g 12")
            whole = Path(name).read_bytes()
            self.denoise("-qs0", "-", "-", input=whole)
            starts = [found.start() for found in re.finditer(b"OggS", whole)] or [
                int(packet["pos"]) for packet in probe(name, "-show_packets")["packets"]]
            edge = sorted(starts)[len(starts) * 3 // 4]
            for size in [edge, edge + 5, edge + 100]:
                with self.subTest(name=name, size=size - edge):
                    Path(name).write_bytes(whole[:size])
                    self.assertIn(b"damaged", self.denoise("-qs0", name, "-", status=3).stderr)
                    self.denoise("-qs0", "-", "-", input=whole[:size], status=3)

    def test_a_file_that_does_not_read_back_gets_no_name(self) -> None:
        make_noisy("in.y4m", frames=25)
        result = self.denoise("-q", "in.y4m", "out.mkv", status=1, env=self.with_shim("loss"))
        self.assert_one_line(result, r"out.mkv: stream 0 reads back as \d+ packets .* not 25")
        self.assertFalse(os.path.exists("out.mkv"))

    def test_a_codec_that_cannot_be_played_is_not_written(self) -> None:
        make_noisy("in.mkv", options="-c:v ffv1")
        self.denoise("in.mkv", "out.wtv")
        self.assertEqual(len(pixels("out.wtv")), len(pixels("in.mkv")))
        self.assert_refused(1, "new.wtv: wtv cannot hold ffv1 video", "-cffv1", "in.mkv", "new.wtv")

    def test_hevc_of_one_or_two_frames(self) -> None:
        self.need_encoder("libx265")
        for frames in [1, 2]:
            ffmpeg(f"-y {picture('96x64', frames)} in.y4m")
            self.denoise("-y", "-s0", "-c", "libx265", "in.y4m", "out.mp4",
                         env={**os.environ, "MALLOC_PERTURB_": "1"})
            packets = probe("out.mp4", "-show_packets")["packets"]
            self.assertEqual(frame_times("out.mp4"), [0, 0.04][:frames])
            self.assertGreaterEqual(float(packets[0]["dts_time"]), -0.08)

    def test_theora_keeps_frames_that_equal_the_last(self) -> None:
        self.need_encoder("libtheora")
        for size in ["32x16", "50x34", "352x288", "2560x1440"]:
            ffmpeg(f"-y -f lavfi -i color=gray:{size}:d=0.16 in.y4m")
            self.denoise("-y", "-s0", "-c", "libtheora", "in.y4m", "out.ogv")
            self.assertEqual(frame_times("out.ogv"), [0, 0.04, 0.08, 0.12])
            self.assertTrue(ffmpeg("-xerror -i out.ogv -f rawvideo -") == pixels("in.y4m"))


if __name__ == "__main__":
    main()
