"""Containers on standard input and output, and the encoders that people put after the program."""

import shutil
import subprocess
from pathlib import Path

from harness import (NOISE, PROGRAM, TIMEOUT, TONE, TestCase, error, ffmpeg, frame_times, main,
                     make_noisy, picture, pixels, probe)


class Pipes(TestCase):
    def run_pipeline(self, pixel_format: str, encoder: str) -> None:
        program = encoder.split()[0]
        if not shutil.which(program):
            self.skipTest(f"{program} is not installed")
        source = (f"ffmpeg -v error {picture('128x96')},{NOISE} -pix_fmt {pixel_format} "
                  "-strict -1 -f yuv4mpegpipe -")
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", f'{source} | "$0" -q - - | {encoder}', PROGRAM],
            stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, timeout=TIMEOUT)
        self.assertEqual(result.returncode, 0, result.stderr.decode())
        self.assertNotIn(b"avdenoise:", result.stderr)

        stream, = probe(encoder.split()[-1], "-count_frames -show_streams")["streams"]
        self.assertEqual((stream["width"], stream["pix_fmt"], stream["nb_read_frames"]),
                         (128, pixel_format, "12"))

    def test_x264_reads_the_default_output(self) -> None:
        self.run_pipeline("yuv420p", "x264 --demuxer y4m - -o out.264")

    def test_svt_av1_reads_ten_bits(self) -> None:
        self.run_pipeline("yuv420p10le", "SvtAv1EncApp --preset 12 -i stdin -b out.ivf")

    def test_y4m_keeps_its_header(self) -> None:
        frames = (b"FRAME\n" + bytes(range(96)) * 4) * 2
        fields = b"W16 H16 F30000:1001 It A16:11 C420paldv XCOLORRANGE=FULL"
        result = self.denoise("-", "-", input=b"YUV4MPEG2 " + fields + b"\n" + frames)
        self.assertLessEqual(set(fields.split()), set(result.stdout.partition(b"\n")[0].split()))

    def test_matroska_comes_through_a_pipe(self) -> None:
        make_noisy("in.mkv")
        self.assertTrue(self.denoise("-", "-", input=Path("in.mkv").read_bytes()).stdout
                        == self.denoise("in.mkv", "-").stdout)

    def test_streamable_containers_carry_sound(self) -> None:
        self.need_encoder("libx264")
        make_noisy("in.ts", options=f"{TONE} -c:v libx264 -c:a aac")
        self.denoise("in.ts", "file.mkv")
        for container in ["mkv", "nut", "ts", "mp4", "mov"]:
            with self.subTest(container):
                result = self.denoise("-q", "--format", container, "-", "-",
                                      input=Path("in.ts").read_bytes())
                self.assertEqual(result.stderr, b"")
                name = f"piped.{container}"
                Path(name).write_bytes(result.stdout)
                self.assertTrue(pixels(name) == pixels("file.mkv"))
                self.assertTrue(ffmpeg(f"-i {name} -f s16le -") == ffmpeg("-i in.ts -f s16le -"))
                lead = frame_times(name)[0] - float(probe(name)["streams"][1]["start_time"])
                self.assertAlmostEqual(lead, 1024 / 48000, delta=0.001)

    def test_raw_matroska_brings_sound_and_hdr_tags_to_ffmpeg(self) -> None:
        self.need_encoder("libx265")
        mastering = "G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)"
        make_noisy("in.mkv", options=(
            f"{TONE} -c:a flac -pix_fmt yuv420p10le -c:v libx265 -color_primaries bt2020 "
            "-color_trc smpte2084 -colorspace bt2020nc -x265-params log-level=none:"
            f"colorprim=bt2020:transfer=smpte2084:max-cll=1000,400:master-display={mastering}"))
        Path("piped").write_bytes(
            self.denoise("-f", "matroska", "-c", "rawvideo", "in.mkv", "-").stdout)
        self.denoise("--lossless", "in.mkv", "file.mkv")
        self.assertTrue(pixels("piped") == pixels("file.mkv"))
        self.assertTrue(ffmpeg("-i piped -f s16le -") == ffmpeg("-i in.mkv -f s16le -"))
        stream = probe("piped")["streams"][0]
        self.assertEqual((stream["pix_fmt"], stream["color_transfer"], stream["color_primaries"]),
                         ("yuv420p10le", "smpte2084", "bt2020"))
        self.assertRegex(str(stream["side_data_list"]), "'max_content': 1000")
        self.assertRegex(str(stream["side_data_list"]), "'max_luminance': '1000")

    def test_raw_video_has_a_format_that_its_container_can_name(self) -> None:
        self.need_encoder("exr")
        make_noisy("in.exr", frames=1)
        source = ffmpeg("-i in.exr -pix_fmt rgb24 -f rawvideo -")
        for container in "matroska", "nut":
            raw = "-s0", "-f", container, "-c", "rawvideo", "in.exr", "-"
            result = subprocess.run([PROGRAM, *raw], capture_output=True, timeout=TIMEOUT)
            if result.returncode:  # before FFmpeg 8, floats have no name
                self.assert_one_line(result, "standard output: rawvideo cannot take")
                result = self.denoise("--depth=16", *raw)
            Path("piped").write_bytes(result.stdout)
            self.assertLess(error(ffmpeg("-i piped -pix_fmt rgb24 -f rawvideo -"), source), 1)

    def test_a_container_that_seeks_is_refused(self) -> None:
        make_noisy("in.y4m")
        for container in ["avi", "mxf"]:
            self.assert_refused(1, f".*{container} cannot be written to a pipe.*--format mkv",
                                "--format", container, "in.y4m", "-")
        self.denoise("--format", "avi", "in.y4m", "/dev/null")

    def test_muxers_that_open_their_own_files_are_refused(self) -> None:
        make_noisy("in.y4m")
        for container in ["hls", "dash", "segment", "rtp", "tee"]:
            self.assert_refused(2, f".*{container}", "--format", container, "in.y4m", "out")


if __name__ == "__main__":
    main()
