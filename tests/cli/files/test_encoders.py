"""Which encoder a source gets, and what reaches the new bitstream."""

from pathlib import Path
from typing import Any

from harness import (NOISE, TestCase, error, ffmpeg, frame_times, main, make_noisy, picture, pixels,
                     probe)

UNEVEN = (r"-vf settb=1/1000,setpts=if(lt(N\,3)\,N*20\,N*70-100) -fps_mode passthrough "
          "-enc_time_base:v 1/1000")
HDR10 = ("libx265 -pix_fmt yuv420p10 -x265-params log-level=none:max-cll=1000,400:"
         "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50)")


def video(name: str, *keys: str) -> list[Any]:
    stream = probe(name, "-select_streams v:0 -show_streams")["streams"][0]
    return [stream.get(key) for key in keys]


def decoded(name: str, pixel_format: str, decoder: str = "") -> bytes:
    return ffmpeg(f"{decoder} -i {name} -fps_mode passthrough -enc_time_base 1/1000 "
                  f"-pix_fmt {pixel_format} -f rawvideo -")


def frame_side_data(name: str) -> dict[str, Any]:
    frame = probe(name, "-read_intervals %+#1 -show_frames")["frames"][0]
    return {data["side_data_type"]: data for data in frame.get("side_data_list", [])}


class Encoders(TestCase):
    def make(self, name: str, encoder: str, size: str = "96x64", frames: int = 3) -> None:
        """`encoder` is its name, and then any options."""
        self.need_encoder(encoder.split()[0])
        make_noisy(name, size, frames, f"-y -c:v {encoder}")

    def recode(self, *arguments: str) -> str:
        """Runs without denoising, so that any change is the encoder's; returns the messages."""
        return self.denoise("-y", "-s", "0", *arguments).stderr.decode()


class Choice(Encoders):
    def test_narrow_deep_video_in_x265(self) -> None:
        self.need_encoder("libx265")
        make_noisy("in.y4m", "48x32")
        self.denoise("--depth", "10", "-c", "libx265", "in.y4m", "out.mkv")
        self.assertEqual(len(frame_times("out.mkv")), 12)

    def test_a_lossy_codec_is_kept_quietly_and_closely(self) -> None:
        for extension, size, encoder in [
                ("mkv", "96x64", "libx265 -x265-params log-level=none"),
                ("webm", "96x64", "libvpx"), ("webm", "96x64", "libvpx-vp9"),
                ("mkv", "96x64", "libaom-av1 -cpu-used 8"), ("mkv", "96x64", "mpeg2video"),
                ("avi", "96x64", "mpeg4"), ("flv", "96x64", "flv"), ("ogv", "96x64", "libtheora"),
                ("avi", "97x65", "mjpeg"), ("dv", "720x576", "dvvideo"),
                ("mov", "96x64", "prores_ks -profile:v lt"),
                ("mov", "256x128", "dnxhd -profile:v dnxhr_sq -pix_fmt yuv422p"),
                ("mov", "1280x720", "dnxhd -b:v 60M -pix_fmt yuv422p")]:
            with self.subTest(encoder):
                source, result = f"in.{extension}", f"out.{extension}"
                self.make(source, encoder, size, 2)
                self.assertEqual(self.recode(source, result), "")
                keys = ("codec_name", "profile", "pix_fmt", "width", "height")
                self.assertEqual(video(result, *keys), video(source, *keys))
                self.assertLess(error(decoded(result, "gray"), decoded(source, "gray")), 4)
                if encoder.startswith("dnxhd"):
                    self.assertEqual(video(result, "bit_rate"), video(source, "bit_rate"))

    def test_a_lossless_codec_is_kept_bit_for_bit(self) -> None:
        for extension, encoder in [
                ("mkv", "ffv1 -pix_fmt yuva444p10"), ("avi", "huffyuv -pix_fmt yuv422p"),
                ("avi", "utvideo -pix_fmt gbrp"), ("mov", "qtrle -pix_fmt argb"), ("mov", "v210"),
                ("mov", "rawvideo -pix_fmt uyvy422 -tag:v 2vuy"), ("mp4", "libx264 -qp 0"),
                ("mkv", "libx264 -qp 0 -pix_fmt yuv444p"), ("webm", "libvpx-vp9 -lossless 1"),
                ("mkv", "libx265 -x265-params lossless=1:log-level=none")]:
            with self.subTest(encoder):
                source, result = f"in.{extension}", f"out.{extension}"
                self.make(source, encoder)
                self.assertEqual(self.recode(source, result), "")
                keys = ("codec_name", "codec_tag_string", "pix_fmt")
                self.assertEqual(video(result, *keys), video(source, *keys))
                self.assertTrue(pixels(result) == pixels(source))

    def test_images_keep_their_format(self) -> None:
        for extension, encoder in [("png", "png -pix_fmt rgba64be"), ("tif", "tiff -pix_fmt rgb48"),
                                   ("dpx", "dpx -pix_fmt gbrp10"), ("exr", "exr"), ("bmp", "bmp")]:
            with self.subTest(encoder):
                source, result = f"in.{extension}", f"out.{extension}"
                self.make(source, encoder, frames=1)
                self.assertEqual(self.recode(source, result), "")
                self.assertTrue(pixels(result) == pixels(source))

    def test_lossless_stays_lossless_in_another_codec(self) -> None:
        self.need_encoder("libx264")
        for pixel_format, size, result, encoder in [
                ("yuv422p", "96x64", "out.mp4", "libx264"),
                ("rgb24", "96x64", "out.mp4", "libx264rgb"), ("rgb48be", "17x9", "out.mkv", "ffv1"),
                ("nv21", "17x9", "out.mkv", "ffv1"), ("yvyu422", "2x2", "out.mkv", "ffv1")]:
            with self.subTest(pixel_format):
                self.make("in.nut", f"rawvideo -pix_fmt {pixel_format}", size)
                self.assertIn(f"with {encoder}, losslessly", self.recode("in.nut", result))
                self.assertTrue(decoded(result, pixel_format) == pixels("in.nut"))

    def test_ffv1_goes_into_mp4_only_on_request(self) -> None:
        self.need_encoder("libx264")
        self.make("in.mkv", "ffv1")
        self.assertIn("with libx264, losslessly", self.recode("in.mkv", "out.mp4"))

    def test_ffv1_keeps_every_sample_of_a_large_odd_size(self) -> None:
        self.make("in.nut", "rawvideo -pix_fmt yuv420p", "803x603", 1)
        self.recode("-c", "ffv1", "in.nut", "out.mkv")
        self.assertTrue(pixels("out.mkv") == pixels("in.nut"))

    def test_going_lossy_is_never_silent(self) -> None:
        self.need_encoder("libx264")
        make_noisy("in.y4m", frames=3)
        self.assertRegex(self.recode("-q", "in.y4m", "out.mp4"), "lossy.*--lossless")
        self.assertRegex(self.recode("-q", "in.y4m", "out.mpg"), r"lossy.*\.mkv")
        self.assertEqual(self.recode("-q", "in.y4m", "out.mkv"), "")
        self.assertTrue(pixels("out.mkv") == pixels("in.y4m"))

    def test_an_encoder_that_cannot_gives_way(self) -> None:
        self.need_encoder("libvpx-vp9")
        for size in ["17x9", "2x2"]:
            self.make("in.avi", "mjpeg", size)
            self.recode("in.avi", "out.webm")
            self.assertEqual("{}x{}".format(*video("out.webm", "width", "height")), size)
        self.make("in.nut", "ffv1 -pix_fmt yuv420p -r 30000/1001", "720x480", 1)
        self.assertIn("yuv420p to yuv4", self.recode("in.nut", "out.dv"))
        self.assertEqual(video("out.dv", "codec_name", "height"), ["dvvideo", 480])

    def test_a_greater_depth_outranks_the_codec(self) -> None:
        self.make("in.avi", "huffyuv -pix_fmt yuv422p")
        self.recode("--depth", "12", "in.avi", "out.avi")
        self.assertEqual(video("out.avi", "codec_name", "pix_fmt"), ["ffv1", "yuv422p12le"])


class Pixels(Encoders):
    def test_a_loss_is_a_warning_with_a_remedy(self) -> None:
        self.make("in.mkv", "ffv1 -pix_fmt yuva444p10")
        self.assertIn("loses chroma resolution and bit depth; .mkv",
                      self.recode("-q", "-c", "flv", "in.mkv", "out.flv"))

    def test_colours_survive_a_change_of_matrix_and_range(self) -> None:
        self.need_encoder("libx264")
        source = "-y -f lavfi -i color=0xc04020:s=32x600,format=rgb24 -frames:v 1"
        ffmpeg(f"{source} -c:v ffv1 rgb.mkv")
        ffmpeg(f"{source} -vf scale=out_color_matrix=bt709 -pix_fmt yuv444p -colorspace bt709 "
               "-c:v ffv1 yuv.mkv")
        for arguments in ["--crf 10 rgb.mkv out.mp4", "rgb.mkv out.jpg", "yuv.mkv out.jpg",
                          "yuv.mkv out.png", "out.jpg out.mpg"]:
            with self.subTest(arguments):
                self.assertIn("converting", self.recode(*arguments.split()))
                result = decoded(arguments.split()[-1], "rgb24")
                self.assertLess(error(result, b"\xc0\x40\x20" * (32 * 600)), 2.5)

    def test_chroma_is_subsampled_by_field(self) -> None:
        self.need_encoder("libvpx")
        ffmpeg(r"-f lavfi -i color=s=32x32,format=yuv422p,geq=128:64+128*mod(Y\,2):128,"
               "setfield=tff -frames:v 1 -field_order tt -c:v ffv1 in.mkv")
        self.recode("-c", "vp8", "in.mkv", "out.mkv")
        blue = pixels("out.mkv")[32 * 32:][:16 * 16]
        self.assertLess(error(blue, (bytes([64] * 16) + bytes([192] * 16)) * 8), 4)

    def test_vp9_keeps_alpha(self) -> None:
        self.need_encoder("libvpx-vp9")
        ffmpeg(f"{picture(frames=2)},format=yuva420p,geq=lum=p(X\\,Y):a=2*X -c:v ffv1 in.mkv")
        self.recode("in.mkv", "out.webm")
        self.assertTrue(decoded("out.webm", "yuva420p", "-c:v libvpx-vp9") == pixels("in.mkv"))

    def test_gif_keeps_colours_transparency_and_delays(self) -> None:
        ffmpeg(f"{picture(frames=6)},{NOISE},format=gbrap,"
               r"geq=r=r(X\,Y):g=g(X\,Y):b=b(X\,Y):a=255*gte(X\,8*N) "
               f"{UNEVEN} -c:v ffv1 -pix_fmt bgra in.mkv")
        self.assertIn("255 colours", self.recode("-q", "in.mkv", "a.gif"))
        before, after = decoded("in.mkv", "rgba"), decoded("a.gif", "rgba")
        self.assertTrue(before[3::4] == after[3::4])
        visible = [i for i in range(len(before)) if before[i | 3]]
        self.assertLess(error(*(bytes(v[i] for i in visible) for v in (before, after))), 7)

        self.assertEqual(self.recode("a.gif", "b.gif"), "")
        self.assertTrue(decoded("b.gif", "rgba") == after)
        self.assertEqual(frame_times("b.gif"), frame_times("in.mkv"))
        self.assertEqual(video("b.gif", "duration"), video("a.gif", "duration"))


class Bitstream(Encoders):
    def test_codecs_with_a_fixed_rate_keep_uneven_times(self) -> None:
        for encoder in ["mpeg2video", "mpeg4"]:
            self.make("in.mkv", f"ffv1 {UNEVEN}", frames=8)
            self.recode("-c", encoder, "-x", "bf=2", "in.mkv", "out.mkv")
            self.assertEqual(frame_times("out.mkv"), frame_times("in.mkv"))

    def test_avi_keeps_the_gaps_of_a_capture(self) -> None:
        self.make("in.avi", r"ffv1 -vf select=not(eq(n\,3)) -fps_mode passthrough", frames=6)
        self.assertEqual(self.recode("in.avi", "out.avi"), "")
        self.assertEqual(frame_times("out.avi"), [0, 0.04, 0.08, 0.16, 0.2])

    def test_static_hdr_data_is_in_the_bitstream(self) -> None:
        self.make("in.mkv", HDR10)
        self.need_encoder("libx264")
        expected = frame_side_data("in.mkv")
        self.recode("-x", "x265-params=bframes=1", "in.mkv", "out.ts")
        for kind in ["Mastering display metadata", "Content light level metadata"]:
            self.assertEqual(frame_side_data("out.ts")[kind], expected[kind])
        self.assertIn(b" bframes=1 ", Path("out.ts").read_bytes())

        self.recode("-c", "h264", "in.mkv", "h264.ts")
        self.assertIn(b"mastering-display=G(13250,34500)", Path("h264.ts").read_bytes())

    def test_av1_has_static_hdr_data_too(self) -> None:
        self.need_encoder("libsvtav1")
        self.make("in.mkv", HDR10, frames=2)
        self.assertEqual(self.recode("-c", "av1", "in.mkv", "out.mkv"), "")
        ffmpeg("-i out.mkv -c copy out.ivf")
        self.assertEqual(frame_side_data("out.ivf")["Content light level metadata"]["max_content"],
                         1000)

    def test_captions_are_kept_or_named(self) -> None:
        self.make("plain.m2v", "mpeg2video", frames=1)
        captions = b"GA94\x03\x41\xff\xfc\xc1\xc2\xff"
        first_slice = b"\0\0\1\1"
        Path("in.m2v").write_bytes(Path("plain.m2v").read_bytes().replace(
            first_slice, b"\0\0\1\xb2" + captions + first_slice, 1))
        self.assertEqual(self.recode("in.m2v", "out.mkv"), "")
        self.assertIn(captions[-4:-1], Path("out.mkv").read_bytes())
        self.assertIn("closed captions", self.recode("-q", "-c", "ffv1", "in.m2v", "out.mkv"))

    def test_the_old_encoders_notes_are_not_copied(self) -> None:
        self.make("in.mkv", "libx264 -crf 30")
        self.recode("-x", "udu_sei=1", "in.mkv", "out.mkv")
        self.assertIn(b" crf=16.0 ", Path("out.mkv").read_bytes())
        self.assertNotIn(b" crf=30.0 ", Path("out.mkv").read_bytes())


class Options(Encoders):
    def setUp(self) -> None:
        super().setUp()
        self.make("in.mkv", "libx264")

    def test_the_users_quality_outranks_ours(self) -> None:
        for arguments, setting in [("--crf 21.5", b" crf=21.5 "), ("-x crf=9", b" crf=9.0 "),
                                   ("-x b=300k", b" bitrate=300 "), ("--lossless", b" qp=0"),
                                   ("-x x264-params=ref=7", b" ref=7 ")]:
            self.assertEqual(self.recode(*arguments.split(), "in.mkv", "out.mkv"), "")
            self.assertIn(setting, Path("out.mkv").read_bytes())

    def test_crf_makes_a_lossless_source_lossy(self) -> None:
        self.recode("-c", "ffv1", "in.mkv", "ffv1.mkv")
        self.assertIn("libx264, which is lossy", self.recode("--crf", "20", "ffv1.mkv", "out.mkv"))

    def test_what_is_wrong_in_itself_is_wrong_usage(self) -> None:
        for arguments, message in [("-c nothing", "no video encoder 'nothing'"),
                                   ("-c flac", "no video encoder 'flac'"),
                                   ("-c ffv1 --crf 20", "ffv1 has no --crf"),
                                   ("-c libx264 --crf 60", "from 0 to 51"),
                                   ("-c mpeg4 --lossless", "no lossless mode"),
                                   ("-c libx264 -x nothing=1", "no option 'nothing'"),
                                   ("-c libx264 -x g=many", "not take 'many'")]:
            with self.subTest(arguments):
                self.assert_refused(2, f".*{message}", *arguments.split(), "in.mkv", "out.mkv")

    def test_what_does_not_suit_the_file_is_refused(self) -> None:
        for arguments, message in [("-x nothing=1 in.mkv out.mkv", "no option 'nothing'"),
                                   ("-x preset=nothing in.mkv out.mkv", "not take 'nothing'"),
                                   ("-c ffv1 -x slices=7 in.mkv out.mkv", "refuses"),
                                   ("-x x264-params=nothing=1 in.mkv out.mkv", "refuses.*nothing"),
                                   ("-c ffv1 in.mkv out.webm", "webm cannot hold ffv1"),
                                   ("--lossless in.mkv out.ogv", "lossless mode"),
                                   ("--crf 20 in.mkv out.y4m", "--crf scale"),
                                   ("-c dvvideo in.mkv out.avi", "cannot take this 96x64")]:
            with self.subTest(arguments):
                self.assert_refused(1, f"out.*{message}", *arguments.split())


if __name__ == "__main__":
    main()
