#include "tests/support/video.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

Random random_seeded(int seed)
{
    Random random = {{0x330e, (unsigned short)seed, (unsigned short)(seed >> 16)}};
    for (int i = 0; i < 4; i++) /* close seeds start alike */
        (void)erand48(random.state);
    return random;
}

int random_int(Random *random, int low, int high)
{
    return low + (int)(erand48(random->state) * (high - low + 1.0));
}

double random_normal(Random *random)
{
    const double radius = sqrt(-2 * log(1 - erand48(random->state)));
    return radius * cos(2 * M_PI * erand48(random->state));
}

avd_format format_420(int width, int height, int depth)
{
    avd_format format = AVD_FORMAT_INIT;
    format.width = width;
    format.height = height;
    format.depth = depth;
    return format;
}

static int sample_bytes(const Video *video)
{
    return video->format.depth > 8 ? 2 : 1;
}

Video video_blank(avd_format format, int frames)
{
    Video video = {.format = format, .frames = frames};
    video.planes = format.color == AVD_COLOR_GRAY ? 1 : 3;
    for (int p = 0; p < video.planes; p++) {
        video.width[p] = ceil_div(format.width, p ? 1 << format.chroma_shift_x : 1);
        video.height[p] = ceil_div(format.height, p ? 1 << format.chroma_shift_y : 1);
        video.plane_offset[p] = video.frame_bytes;
        video.frame_bytes += (size_t)video.width[p] * video.height[p] * sample_bytes(&video);
    }
    video.data = calloc(frames, video.frame_bytes);
    video.info = calloc(frames, sizeof(*video.info));
    video.hints = calloc(frames, sizeof(*video.hints));
    ck_assert(video.data && video.info && video.hints);
    for (int frame = 0; frame < frames; frame++)
        video.hints[frame] = (avd_hints)AVD_HINTS_INIT;
    return video;
}

void video_free(Video *video)
{
    free(video->data);
    free(video->info);
    free(video->hints);
}

avd_planes video_planes(const Video *video, int frame)
{
    avd_planes planes = {0};
    for (int p = 0; p < video->planes; p++) {
        planes.data[p] = video->data + frame * video->frame_bytes + video->plane_offset[p];
        planes.stride[p] = (ptrdiff_t)video->width[p] * sample_bytes(video);
    }
    return planes;
}

static void *sample_at(const Video *video, int frame, int plane, int x, int y)
{
    return video->data + frame * video->frame_bytes + video->plane_offset[plane] +
           ((size_t)y * video->width[plane] + x) * sample_bytes(video);
}

double video_get(const Video *video, int frame, int plane, int x, int y)
{
    const void *at = sample_at(video, frame, plane, x, y);
    const int depth = video->format.depth;
    return depth > 8 ? (double)*(const uint16_t *)at / (1 << (depth - 8)) : *(const uint8_t *)at;
}

void video_set(Video *video, int frame, int plane, int x, int y, double value)
{
    void *at = sample_at(video, frame, plane, x, y);
    const int depth = video->format.depth;
    const int code = iclip((int)lrint(value * (1 << (depth - 8))), 0, (1 << depth) - 1);
    if (depth > 8)
        *(uint16_t *)at = code;
    else
        *(uint8_t *)at = code;
}

void video_copy_frame(Video *to, int to_frame, const Video *from, int from_frame)
{
    memmove(sample_at(to, to_frame, 0, 0, 0), sample_at(from, from_frame, 0, 0, 0),
            from->frame_bytes);
}

bool video_frames_equal(const Video *a, int frame_a, const Video *b, int frame_b)
{
    return !memcmp(sample_at(a, frame_a, 0, 0, 0), sample_at(b, frame_b, 0, 0, 0), a->frame_bytes);
}

Video video_slice(const Video *video, int first, int frames)
{
    Video slice = video_blank(video->format, frames);
    for (int i = 0; i < frames; i++)
        video_copy_frame(&slice, i, video, first + i);
    memcpy(slice.hints, video->hints + first, frames * sizeof(*slice.hints));
    return slice;
}

static double scenery(double x, double y, int scene)
{
    const double angle = 1.3 * scene, c = cos(angle), s = sin(angle);
    const double u = c * x + s * y + 50 * scene, v = c * y - s * x;
    const double shapes = sin(u / 13 + sin(v / 17)) * cos(v / 11 + scene);
    const double edges = shapes / sqrt(0.01 + shapes * shapes);
    return 30 * edges + 20 * sin((u + v) / 29) + 6 * (1 + edges) * sin(0.9 * u) * sin(0.6 * v);
}

Video video_scene(avd_format format, int frames, int scene)
{
    Video video = video_blank(format, frames);
    for (int frame = 0; frame < frames; frame++) {
        for (int p = 0; p < video.planes; p++) {
            const int step_x = p ? 1 << format.chroma_shift_x : 1;
            const int step_y = p ? 1 << format.chroma_shift_y : 1;
            FOR_EACH_SAMPLE (&video, p, x, y) {
                const double value =
                    scenery(x * step_x + 1.3 * frame, y * step_y - 0.6 * frame, scene + p);
                video_set(&video, frame, p, x, y, 128 + (p ? 0.4 : 1) * value);
            }
        }
    }
    return video;
}

Video video_noisy(const Video *clean, double sigma, bool grain, int seed)
{
    Video noisy = video_blank(clean->format, clean->frames);
    Random random = random_seeded(seed);
    const int stride = clean->width[0] + 1, size = stride * (clean->height[0] + 1);
    double *white = calloc(size, sizeof(*white));
    ck_assert_ptr_nonnull(white);
    for (int i = 0; i < clean->frames * clean->planes; i++) {
        const int frame = i / clean->planes, p = i % clean->planes;
        for (int k = 0; k < stride * (clean->height[p] + 1); k++)
            white[k] = sigma * random_normal(&random);
        FOR_EACH_SAMPLE (clean, p, x, y) {
            const double *at = &white[y * stride + x];
            const double noise =
                grain ? 0.8 * at[0] + 0.4 * (at[1] + at[stride]) + 0.2 * at[stride + 1] : at[0];
            video_set(&noisy, frame, p, x, y, video_get(clean, frame, p, x, y) + noise);
        }
    }
    free(white);
    return noisy;
}

static double knot(int frame, int column, int row)
{
    Random random = random_seeded(0);
    for (int i = 0; i < 3; i++) {
        random.state[1] ^= (int[]){frame, column, row}[i];
        random_normal(&random);
    }
    return 9 * random_normal(&random);
}

Video video_coarse_grain(const Video *clean)
{
    Video noisy = video_slice(clean, 0, clean->frames);
    for (int frame = 0; frame < clean->frames; frame++) {
        FOR_EACH_SAMPLE (clean, 0, x, y) {
            const double u = (x + 3 * frame) / 8.0, v = (y + 5 * frame) / 8.0;
            double value = video_get(clean, frame, 0, x, y);
            for (int row = (int)v; row <= (int)v + 1; row++)
                for (int column = (int)u; column <= (int)u + 1; column++)
                    value +=
                        (1 - fabs(u - column)) * (1 - fabs(v - row)) * knot(frame, column, row);
            video_set(&noisy, frame, 0, x, y, value);
        }
    }
    return noisy;
}

double video_psnr(const Video *a, const Video *b, int plane, int first, int frames)
{
    double sum = 0;
    for (int frame = first; frame < first + frames; frame++) {
        FOR_EACH_SAMPLE (a, plane, x, y) {
            const double error =
                video_get(a, frame, plane, x, y) - video_get(b, frame, plane, x, y);
            sum += error * error;
        }
    }
    return 10 * log10(255.0 * 255 * frames * a->width[plane] * a->height[plane] / (sum + 1e-9));
}

static avd_status receive_ready(avd_denoiser *denoiser, Video *out, int *received)
{
    for (;; ++*received) {
        /* Past the end nothing may be written, so any frame will do as a target. */
        const int frame = imin(*received, out->frames - 1);
        const avd_planes planes = video_planes(out, frame);
        avd_frame_info info = AVD_FRAME_INFO_INIT;
        const avd_status status = avd_denoiser_receive(denoiser, &planes, &info);
        if (status != AVD_OK)
            return status;
        out->info[frame] = info;
    }
}

Video video_denoise_primed(avd_device *device, const Video *in, const avd_settings *settings,
                           int primed)
{
    const avd_settings defaults = AVD_SETTINGS_INIT;
    Video out = video_blank(in->format, in->frames);
    avd_denoiser *denoiser;
    ck_assert_int_eq(
        avd_denoiser_create(&denoiser, device, &in->format, settings ? settings : &defaults),
        AVD_OK);
    int received = primed;
    for (int frame = 0; frame < in->frames; frame++) {
        const avd_planes planes = video_planes(in, frame);
        ck_assert_int_eq(avd_denoiser_hint(denoiser, &in->hints[frame]), AVD_OK);
        ck_assert_int_eq(
            (frame < primed ? avd_denoiser_prime : avd_denoiser_send)(denoiser, &planes), AVD_OK);
        ck_assert_int_eq(receive_ready(denoiser, &out, &received), AVD_AGAIN);
    }
    ck_assert_int_eq(avd_denoiser_finish(denoiser), AVD_OK);
    ck_assert_int_eq(receive_ready(denoiser, &out, &received), AVD_END);
    ck_assert_int_eq(received, in->frames);
    avd_denoiser_destroy(&denoiser);
    return out;
}

Video video_denoise_on(avd_device *device, const Video *in, const avd_settings *settings)
{
    return video_denoise_primed(device, in, settings, 0);
}

avd_device *open_cpu(int threads)
{
    avd_device_options options = AVD_DEVICE_OPTIONS_INIT;
    options.backends = "cpu";
    options.threads = threads;
    avd_device *device;
    ck_assert_int_eq(avd_device_open(&device, &options), AVD_OK);
    return device;
}

Video video_denoise(const Video *in, const avd_settings *settings, int threads)
{
    avd_device *device = open_cpu(threads);
    Video out = video_denoise_on(device, in, settings);
    avd_device_close(&device);
    return out;
}

void expect_range_to_equal(const Video *whole, const Video *in, avd_settings settings, int first)
{
    int before, after;
    ck_assert_int_eq(avd_settings_context(&settings, &before, &after), AVD_OK);
    ck_assert_int_lt(first + before, in->frames);
    avd_device *device = open_cpu(2);
    Video range = video_slice(in, first, in->frames - first);
    settings.first_frame = first;
    Video result = video_denoise_primed(device, &range, &settings, before);
    for (int frame = before; frame < range.frames; frame++)
        ck_assert_msg(video_frames_equal(&result, frame, whole, first + frame), "frame %d", frame);
    avd_device_close(&device);
    FREE_VIDEOS(&range, &result);
}
