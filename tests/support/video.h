/* Generated video, and running the library over it. Figures are in 8-bit steps. */
#ifndef TESTS_SUPPORT_VIDEO_H
#define TESTS_SUPPORT_VIDEO_H

#include <stdbool.h>

#include "base/common.h"
#include "src/avdenoise.h"

typedef struct Random {
    unsigned short state[3];
} Random;

Random random_seeded(int seed);
int random_int(Random *random, int low, int high); /* both included */
double random_normal(Random *random);

typedef struct Video {
    avd_format format;
    int frames, planes;
    int width[AVD_MAX_PLANES], height[AVD_MAX_PLANES];
    size_t plane_offset[AVD_MAX_PLANES], frame_bytes;
    unsigned char *data;
    avd_hints *hints;     /* for each frame */
    avd_frame_info *info; /* of each frame, if it came from a denoiser */
} Video;

avd_format format_420(int width, int height, int depth);

Video video_blank(avd_format format, int frames);
/* Shapes and texture that pan by a fraction of a pixel. Each `scene` looks different. */
Video video_scene(avd_format format, int frames, int scene);
Video video_slice(const Video *video, int first, int frames);
void video_free(Video *video);

#define FREE_VIDEOS(...)                                                                           \
    do {                                                                                           \
        Video *const videos[] = {__VA_ARGS__};                                                     \
        for (int i = 0; i < COUNT_OF(videos); i++)                                                 \
            video_free(videos[i]);                                                                 \
    } while (0)

avd_planes video_planes(const Video *video, int frame);
double video_get(const Video *video, int frame, int plane, int x, int y);
void video_set(Video *video, int frame, int plane, int x, int y, double value);
void video_copy_frame(Video *to, int to_frame, const Video *from, int from_frame);
bool video_frames_equal(const Video *a, int frame_a, const Video *b, int frame_b);

/* A copy with Gaussian noise: white, or as grain that is correlated in space. */
Video video_noisy(const Video *clean, double sigma, bool grain, int seed);

/* A copy whose luma has grain as wide as a block, with a sigma of 6. */
Video video_coarse_grain(const Video *clean);

/* Of one plane, over `frames` frames from `first`. */
double video_psnr(const Video *a, const Video *b, int plane, int first, int frames);

#define FOR_EACH_SAMPLE(video, plane, x, y)                                                        \
    for (int(y) = 0; (y) < (video)->height[plane]; (y)++)                                          \
        for (int(x) = 0; (x) < (video)->width[plane]; (x)++)

Video video_denoise_on(avd_device *device, const Video *in, const avd_settings *settings);
/* The first frames are only context, and stay blank in the result. */
Video video_denoise_primed(avd_device *device, const Video *in, const avd_settings *settings,
                           int primed);
/* On the CPU; NULL for the default settings. */
Video video_denoise(const Video *in, const avd_settings *settings, int threads);
/* Checks that a run from frame `first` on gives the frames of `whole`, once it has its context. */
void expect_range_to_equal(const Video *whole, const Video *in, avd_settings settings, int first);
avd_device *open_cpu(int threads);

#endif
