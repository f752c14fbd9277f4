"""What happens to everything but the pixels."""

from pathlib import Path
from typing import Any

from harness import (NOISE, TONE, TestCase, ffmpeg, frame_times, main, make_noisy, picture, pixels,
                     probe, tool)

VARIABLE_RATE = (r"-vf settb=1/1000,setpts=if(lt(N\,6)\,N*17\,N*67-300) -fps_mode passthrough "
                 "-enc_time_base:v 1/1000")


def packets(name: str, streams: str) -> list[tuple[str, str]]:
    found = probe(name, f"-select_streams {streams} -show_packets -show_data_hash md5")["packets"]
    return [(packet["pts_time"], packet["data_hash"]) for packet in found]


def video(name: str) -> Any:
    return probe(name)["streams"][0]


class Containers(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.need_encoder("libx264")

    def test_audio_is_copied_with_its_times(self) -> None:
        for extension, codec in [("mp4", "aac"), ("mkv", "flac"), ("mov", "pcm_s16le"),
                                 ("ts", "mp2")]:
            with self.subTest(extension):
                source, result = f"in.{extension}", f"out.{extension}"
                make_noisy(source, options=f"{TONE} -c:v libx264 -c:a {codec}")
                self.assertEqual(self.denoise(source, result).stderr, b"")
                self.assertGreater(len(packets(source, "a")), 3)
                self.assertEqual(packets(result, "a"), packets(source, "a"))
                self.assertEqual(frame_times(result), frame_times(source))

    def test_variable_rate_is_kept(self) -> None:
        for extension in ["mp4", "mkv"]:
            with self.subTest(extension):
                make_noisy(f"in.{extension}", options=f"{VARIABLE_RATE} -c:v libx264 -bf 0")
                self.denoise(f"in.{extension}", f"out.{extension}")
                times = frame_times(f"out.{extension}")
                self.assertEqual(times, frame_times(f"in.{extension}"))
                self.assertEqual(times[5:8], [0.085, 0.102, 0.169])

    def test_y4m_warns_of_uneven_times(self) -> None:
        make_noisy("in.mkv", options=f"{VARIABLE_RATE} -c:v ffv1")
        self.assert_one_line(self.denoise("-q", "in.mkv", "out.y4m"), "out.y4m: uneven frame times")
        self.assertEqual(len(frame_times("out.y4m")), 12)

    def test_video_that_starts_late_stays_late(self) -> None:
        ffmpeg(f"-itsoffset 0.32 {picture()},{NOISE} {TONE} -c:v ffv1 -c:a flac in.mkv")
        self.denoise("in.mkv", "out.mkv")
        self.assertEqual(frame_times("out.mkv")[0], 0.32)
        self.assertEqual(packets("out.mkv", "a"), packets("in.mkv", "a"))

    def test_avi_starts_at_zero(self) -> None:
        make_noisy("in.mkv", options="-output_ts_offset 3600")
        self.denoise("in.mkv", "out.avi")
        self.assertEqual(video("out.avi")["nb_frames"], "12")

    def test_joined_recordings_play_on(self) -> None:
        make_noisy("part.mpg", options=f"{TONE} -c:v mpeg2video -c:a mp2")
        Path("in.mpg").write_bytes(Path("part.mpg").read_bytes() * 2)
        self.assertIn(b"timestamps that do not rise", self.denoise("in.mpg", "out.mkv").stderr)
        times = frame_times("out.mkv")
        self.assertEqual([round(b - a, 3) for a, b in zip(times, times[1:])], [0.04] * 23)
        self.assertEqual(len(packets("out.mkv", "a")), len(packets("in.mpg", "a")))

    def test_colour_tags_and_aspect_are_kept(self) -> None:
        make_noisy("in.mkv", options="-c:v libx264 -pix_fmt yuv420p10 -vf setsar=4/3,setparams="
                   "range=pc:color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc "
                   "-color_range pc -chroma_sample_location topleft")
        expected = {"sample_aspect_ratio": "4:3", "color_range": "pc", "color_space": "bt2020nc",
                    "color_primaries": "bt2020", "color_transfer": "smpte2084",
                    "chroma_location": video("in.mkv")["chroma_location"],
                    "pix_fmt": video("in.mkv")["pix_fmt"]}
        for name in ["out.mkv", "out.mp4"]:
            self.denoise("in.mkv", name)
            stream = video(name)
            self.assertEqual({key: stream.get(key) for key in expected}, expected)

    def test_rotation_is_kept_or_named(self) -> None:
        make_noisy("flat.mp4")
        if b"-display_rotation" in tool("ffmpeg", "-h full"):
            ffmpeg("-display_rotation 90 -i flat.mp4 -c copy in.mp4")
        else:
            ffmpeg("-i flat.mp4 -c copy -metadata:s:v rotate=90 in.mp4")
        self.denoise("in.mp4", "out.mp4")
        stream = video("out.mp4")
        self.assertEqual((stream["width"], stream["side_data_list"][0]["rotation"]), (96, 90))
        self.assert_one_line(self.denoise("in.mp4", "out.y4m"), "out.y4m: dropping the rotation")

    def test_tracks_chapters_and_tags_are_kept(self) -> None:
        Path("text.srt").write_text("1\n00:00:00,100 --> 00:00:00,300\nHello\n")
        Path("tags.txt").write_text(";FFMETADATA1\ntitle=Holiday\n"
                                    "[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=400\ntitle=One\n")
        Path("font.ttf").write_text("glyphs")
        make_noisy("cover.jpg", frames=1)
        make_noisy("in.mkv", options=f"{TONE} -i text.srt -i tags.txt -map_metadata 3 "
                   "-map 1 -map 0 -map 2 -c:a flac -c:s srt -metadata:s:a language=jpn "
                   "-disposition:s forced -attach font.ttf -metadata:s:t:0 mimetype=font/ttf "
                   "-attach cover.jpg -metadata:s:t:1 mimetype=image/jpeg")
        self.assertEqual(self.denoise("in.mkv", "out.mkv").stderr, b"")

        def layout(name: str) -> list[Any]:
            return [(stream.get("codec_name"), stream["disposition"],
                     stream["tags"].get("language"), stream["tags"].get("filename"))
                    for stream in probe(name)["streams"]]

        self.assertEqual(layout("out.mkv"), layout("in.mkv"))
        self.assertEqual(probe("out.mkv")["chapters"], probe("in.mkv")["chapters"])
        self.assertEqual(probe("out.mkv")["format"]["tags"]["title"], "Holiday")
        self.assertEqual(packets("out.mkv", "s"), packets("in.mkv", "s"))
        for attached in ["font.ttf", "cover.jpg"]:
            self.assertIn(Path(attached).read_bytes(), Path("out.mkv").read_bytes())

    def test_a_dropped_stream_is_named_even_when_quiet(self) -> None:
        make_noisy("in.mkv", options=f"{TONE} -c:a flac")
        for name in ["out.y4m", "out.ts", "out.webm"]:
            self.assert_one_line(self.denoise("-q", "in.mkv", name),
                                 rf"{name}: dropping stream 1 \(audio, flac\).*\.mkv keeps it")
            self.assertEqual(len(probe(name)["streams"]), 1)

    def test_the_encoder_suits_container_depth_and_size(self) -> None:
        for name, size, pixel_format, encoder, codec in [
                ("out.webm", "96x64", "yuv420p", "libvpx-vp9", "vp9"),
                ("out.mpg", "96x64", "yuv420p", "mpeg2video", "mpeg2video"),
                ("out.ogv", "96x64", "yuv420p", "libtheora", "theora"),
                ("out.mp4", "97x65", "yuv420p", "libvpx-vp9", "vp9"),
                ("out.mov", "96x64", "yuv420p12le", "libx265", "hevc"),
                ("out.mkv", "96x64", "yuv444p16le", "ffv1", "ffv1")]:
            with self.subTest(name):
                self.need_encoder(encoder)
                make_noisy("in.nut", size, 4, f"-y -c:v rawvideo -pix_fmt {pixel_format}")
                self.assert_one_line(self.denoise("-j", "2", "in.nut", name),
                                     f"{name}: encoding {size} {pixel_format} with {encoder}")
                self.assertEqual(video(name)["codec_name"], codec)
                self.assertEqual(len(pixels(name)), len(pixels("in.nut")))

    def test_matroska_comes_through_a_pipe(self) -> None:
        make_noisy("in.mkv")
        self.assertTrue(self.denoise("-", "-", input=Path("in.mkv").read_bytes()).stdout
                        == self.denoise("in.mkv", "-").stdout)


if __name__ == "__main__":
    main()
