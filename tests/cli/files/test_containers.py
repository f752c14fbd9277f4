"""What happens to everything but the pixels."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from harness import (NOISE, TONE, TestCase, ffmpeg, frame_times, main, make_noisy, picture, pixels,
                     probe, sound_seconds, video)

VARIABLE_RATE = (r"-vf settb=1/1000,setpts=if(lt(N\,6)\,N*17\,N*67-300) -fps_mode passthrough "
                 "-enc_time_base:v 1/1000")
CUES = ("1\n00:00:00,100 --> 00:00:00,200\nHello <i>there</i>\n\n"
        "2\n00:00:00,300 --> 00:00:00,450\nTwo\nlines\n")


def packets(name: str, streams: str) -> list[tuple[str, str]]:
    found = probe(name, f"-select_streams {streams} -show_packets -show_data_hash md5")["packets"]
    return [(packet["pts_time"], packet["data_hash"]) for packet in found]


def audio_lead(name: str) -> float:
    return frame_times(name)[0] - float(packets(name, "a")[0][0])


def samples(name: str) -> bytes:
    return ffmpeg(f"-i {name} -map 0:a -f s32le -")


def all_tags(name: str) -> set[tuple[str, str]]:
    found = probe(name)
    return {(key.lower(), value) for holder in [found["format"], *found["streams"]]
            for key, value in holder.get("tags", {}).items()}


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
        make_noisy("even.mkv", options="-c:v ffv1")
        # Retimed as packets, it keeps the rate in its header with every FFmpeg.
        ffmpeg(r"-i even.mkv -c copy -bsf:v setts=ts=if(lt(N\,6)\,N*17\,N*67-300) in.mkv")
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

    def test_a_format_for_video_alone_names_what_goes(self) -> None:
        make_noisy("in.mkv", options=f"{TONE} -c:a flac -vf setparams=color_trc=smpte2084")
        said = self.denoise("-q", "in.mkv", "out.y4m").stderr.decode().splitlines()
        self.assertEqual([line.partition("out.y4m: ")[2] for line in said], [
            "dropping stream 1 (audio, flac), which y4m cannot hold; .mkv keeps it",
            "dropping the colour tags (transfer smpte2084), which y4m cannot hold; .mkv keeps it"])

    def test_other_sound_is_converted_with_a_notice(self) -> None:
        self.need_encoder("libvorbis")
        make_noisy("in.mkv", options=f"{TONE} -c:a libvorbis -ar 44100 -ac 6")
        for name, codec in [("out.ts", "aac"), ("out.mov", "aac"), ("out.vob", "ac3"),
                            ("out.mxf", "pcm_s24le at 48000 Hz")]:
            self.assertIn(f"converting stream 1 (audio, vorbis) to {codec}",
                          self.denoise("in.mkv", name).stderr.decode())
            self.assertEqual(probe(name)["streams"][1]["channels"], 6)
            self.assertAlmostEqual(sound_seconds(name)[0], 0.48, delta=0.07)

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

    def test_a_broadcast_keeps_its_clock_programs_and_ids(self) -> None:
        make_noisy("in.ts", options=f"{TONE} -c:v libx264 -c:a mp2 -output_ts_offset 3600 "
                   "-streamid 0:601 -streamid 1:650 -program program_num=7:title=News:st=0:st=1")
        self.denoise("in.ts", "out.ts")
        self.assertEqual(frame_times("out.ts"), frame_times("in.ts"))
        program, = probe("out.ts", "-show_programs")["programs"]
        self.assertEqual((program["program_num"], program["tags"]["service_name"]), (7, "News"))
        self.assertEqual([int(stream["id"], 16) for stream in program["streams"]], [601, 650])

        for name in ["out.mkv", "out.mp4"]:
            self.denoise("in.ts", name)
            self.assertEqual(float(packets(name, "a")[0][0]), 0)
            self.assertAlmostEqual(audio_lead(name), audio_lead("in.ts"), delta=0.001)

    def test_an_edit_list_hides_the_same_sound(self) -> None:
        make_noisy("whole.mp4", frames=25, options="-f lavfi -i sine=r=48000:d=1 -c:a aac")
        ffmpeg("-ss 0.4 -i whole.mp4 -c copy in.mp4")
        self.denoise("in.mp4", "out.mp4")
        self.assertEqual(frame_times("out.mp4"), frame_times("in.mp4"))
        self.assertTrue(samples("out.mp4") == samples("in.mp4"))

        self.denoise("in.mp4", "out.mkv")
        shift = frame_times("out.mkv")[0]
        self.assertLess(shift, 0.07)
        for (new_time, new), (old_time, old) in zip(packets("out.mkv", "a")[::-1],
                                                    packets("in.mp4", "a")[::-1]):
            self.assertEqual(new, old)
            self.assertAlmostEqual(float(new_time) - shift, float(old_time), delta=0.001)

    def test_opus_priming_moves_nothing(self) -> None:
        self.need_encoder("libopus")
        make_noisy("in.mkv", options=f"{TONE} -c:a libopus")
        self.denoise("in.mkv", "out.mkv")
        self.assertEqual(frame_times("out.mkv"), frame_times("in.mkv"))
        self.assertEqual(packets("out.mkv", "a"), packets("in.mkv", "a"))

    def test_lossless_audio_is_converted_sample_for_sample(self) -> None:
        for source, codec, result in [
                ("a.mov", "pcm_s24be", "a.mp4"), ("b.mkv", "flac", "b.mov"),
                ("c.vob", "pcm_dvd", "c.mkv"), ("d.mov", "pcm_s16be", "d.avi"),
                ("e.avi", "pcm_u8", "e.mp4"), ("f.mkv", "wavpack -sample_fmt s16p", "f.mp4"),
                ("g.mov", "pcm_s16le", "g.vob"), ("h.mov", "pcm_s16be", "h.m2ts")]:
            with self.subTest(f"{codec} in {result}"):
                # FFmpeg 5.1's MP4 muxer leaks if FLAC lies beside video without a global header.
                video = "mpeg4" if result.endswith(".mp4") else "mpeg2video"
                make_noisy(source, frames=2, options=f"{TONE} -c:v {video} -ac 2 -c:a {codec}")
                self.assertNotIn(b"dropping", self.denoise(source, result).stderr)
                self.assertGreater(len(samples(source)), 20000 * 8)
                self.assertTrue(samples(result) == samples(source))

    def test_text_subtitles_are_converted(self) -> None:
        self.need_encoder("libvpx-vp9")
        Path("text.srt").write_text(CUES)
        make_noisy("0.mkv", options="-i text.srt -c:s srt -metadata:s:s language=fra")
        for source, result, codec in [("0.mkv", "1.mp4", "mov_text"), ("1.mp4", "2.mkv", "subrip"),
                                      ("1.mp4", "3.webm", "webvtt"),
                                      ("3.webm", "4.mov", "mov_text")]:
            self.assertNotIn(b"dropping", self.denoise(source, result).stderr)
            stream = probe(result)["streams"][1]
            self.assertEqual((stream["codec_name"], stream["tags"]["language"]), (codec, "fra"))
            self.assertEqual(ffmpeg(f"-i {result} -f srt -").decode().split(), CUES.split())

    def test_lost_styling_is_named(self) -> None:
        Path("text.srt").write_text(CUES)
        make_noisy("in.mkv", options="-i text.srt -c:s ass")
        self.assert_one_line(self.denoise("-q", "in.mkv", "out.mp4"),
                             r"out.mp4: dropping the subtitle styling of stream 1.*\.mkv keeps it")

    def test_a_muxers_own_limits_need_leave(self) -> None:
        make_noisy("in.mkv", "720x576", 2, f"{TONE} -map 0 -map 1 -c:a flac -ac 6")
        for option in ["-y", "--resume"]:
            self.assert_refused(1, r"out.dv: this would lose stream 1 \(audio, flac\).*\.mkv keeps "
                                "it, or --allow-loss", option, "in.mkv", "out.dv")
        self.assertIn(b"dropping stream 1",
                      self.denoise("-q", "--allow-loss", "in.mkv", "out.dv").stderr)

    def test_a_second_video_is_copied(self) -> None:
        make_noisy("in.mkv", options="-map 0 -map 0 -c:v libx264 -bf 0")
        for name in ["out.mp4", "out.ts", "out.avi"]:
            self.denoise("in.mkv", name)
            self.assertTrue(ffmpeg(f"-i {name} -map 0:1 -fps_mode passthrough -f rawvideo -")
                            == ffmpeg("-i in.mkv -map 0:1 -f rawvideo -"), name)

    def test_cover_art_goes_to_matroska_and_back(self) -> None:
        make_noisy("cover.jpg", frames=1)
        make_noisy("in.mp4", options="-i cover.jpg -map 0 -map 1 -c:v:1 copy "
                   "-disposition:v:1 attached_pic")
        for source, result in [("in.mp4", "out.mkv"), ("out.mkv", "out.mp4")]:
            self.assertEqual(self.denoise("-q", source, result).stderr, b"")
            self.assertTrue(probe(result)["streams"][1]["disposition"]["attached_pic"])
            self.assertIn(Path("cover.jpg").read_bytes(), Path(result).read_bytes())

    def test_timecode_and_reel_travel_between_containers(self) -> None:
        make_noisy("0.mov", options="-timecode 10:20:30:04 -metadata:s:v reel_name=A001")
        for source, result in [("0.mov", "1.mxf"), ("1.mxf", "2.mkv"), ("2.mkv", "3.mov")]:
            self.denoise(source, result)
            self.assertLessEqual({("timecode", "10:20:30:04"), ("reel_name", "A001")},
                                 all_tags(result), result)
        self.assertRegex(self.denoise("0.mov", "out.ts").stderr, b"the timecode.*\n.*the reel name")

    def test_free_form_tags_are_kept_or_named(self) -> None:
        make_noisy("in.mkv", options="-metadata title=Holiday -metadata director=Ann")
        self.denoise("in.mkv", "out.mp4")
        self.assertLessEqual({("title", "Holiday"), ("director", "Ann")}, all_tags("out.mp4"))
        self.assert_one_line(self.denoise("-q", "in.mkv", "out.avi"),
                             r"out.avi: dropping tags .*\(DIRECTOR\)")

    def test_matroskas_cropping_is_kept_or_applied(self) -> None:
        if not shutil.which("mkvmerge"):
            self.skipTest("mkvmerge is not installed")
        make_noisy("whole.mkv", frames=2, options="-c:v ffv1")
        subprocess.run("mkvmerge -q -o in.mkv --cropping 0:2,4,6,8 --display-dimensions 0:88x52 "
                       "whole.mkv".split(), check=True)
        self.denoise("-s0", "in.mkv", "out.y4m")
        self.assertIn(b" W88 H52 F25:1 Ip A1:1 ", Path("out.y4m").read_bytes()[:60])
        self.assertTrue(pixels("out.y4m") ==
                        ffmpeg("-i whole.mkv -vf crop=88:52:2:4 -f rawvideo -"))
        self.denoise("in.mkv", "out.mp4")
        self.assertTrue(ffmpeg("-i out.mp4 -f image2pipe -c:v pgm -").startswith(b"P5\n88 52\n"))


class Interleaving(TestCase):
    def assert_in_order(self, name: str) -> None:
        found = probe(name, "-show_entries packet=pos,pts_time")["packets"]
        found.sort(key=lambda packet: int(packet["pos"]))
        times = [float(packet["pts_time"]) for packet in found]
        self.assertEqual(times, sorted(times))

    def test_a_slideshow_stays_beside_its_sound(self) -> None:
        make_noisy("in.mkv", options="-f lavfi -i sine=r=8000:d=120 -vf setpts=N*10/TB "
                   "-fps_mode passthrough -c:v ffv1 -c:a pcm_s16le")
        self.denoise("in.mkv", "out.nut")
        self.assert_in_order("out.nut")
        self.assertEqual(frame_times("out.nut"), frame_times("in.mkv"))

    def test_audio_far_from_the_video(self) -> None:
        for video_start, audio_start in [(0, 600), (600, 0)]:
            ffmpeg(f"-y -itsoffset {video_start} {picture()},{NOISE} -itsoffset {audio_start} "
                   f"{TONE} -c:v ffv1 -c:a pcm_s16le in.mkv")
            self.denoise("-y", "in.mkv", "out.mkv")
            self.assert_in_order("out.mkv")
            self.assertEqual(audio_lead("out.mkv"), video_start - audio_start)


class Images(TestCase):
    def test_a_still_is_one_image(self) -> None:
        make_noisy("in.png", frames=1)
        for name, codec in [("out.png", "png"), ("out.jpg", "mjpeg"), ("out.tif", "tiff")]:
            self.denoise("in.png", name)
            self.assertEqual(video(name)["codec_name"], codec)
            self.assertEqual(len(frame_times(name)), 1)

    def test_many_frames_need_a_pattern(self) -> None:
        make_noisy("in.nut", frames=3, options="-c:v rawvideo -pix_fmt rgb24")
        self.assert_refused(1, "out.png: an image holds one frame.*%04d", "-q", "in.nut", "out.png")
        self.denoise("in.nut", "out%02d.png")
        self.assertEqual(sorted(path.name for path in Path().glob("out*")),
                         ["out01.png", "out02.png", "out03.png"])

    def test_a_sequence_keeps_its_numbers(self) -> None:
        make_noisy("in%d.png", frames=2, options="-start_number 99")
        self.denoise("in%d.png", "out%04d.png")
        self.assertEqual(sorted(path.name for path in Path().glob("out*")),
                         ["out0099.png", "out0100.png"])
        self.assertEqual(len(pixels("out0100.png")), len(pixels("in100.png")))


if __name__ == "__main__":
    main()
