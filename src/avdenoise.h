/*
 * libavdenoise: measures the noise in video and removes it.
 *
 * Open a device, create a denoiser on it, then alternate between sending one frame and receiving
 * all that are ready. Every frame sent comes back once, in order. After the last one, call
 * avd_denoiser_finish() and receive the rest.
 *
 * The library never prints, exits or installs a signal handler, and starts a process only if it is
 * given a `probe_timeout`. A GPU's driver may do any of these. A device and its denoisers may be
 * used from any thread, by one thread at a time. Different devices are independent.
 *
 * Structures that start with `size` gain members at their end in later versions. Start them from
 * their AVD_*_INIT macro, so that a program keeps working with a newer library.
 */
#ifndef AVDENOISE_H
#define AVDENOISE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

#define AVD_MAX_PLANES   3
#define AVD_MAX_SIDE     32768
#define AVD_MAX_AREA     (16384 * 8192)
#define AVD_MAX_THREADS  256
#define AVD_MAX_STRENGTH 100
#define AVD_MAX_SIGMA    255
#define AVD_MAX_DUST     4
#define AVD_BEST_DEVICE  (-1)

#define AVD_MAX_TEMPORAL_RADIUS 8
#define AVD_MAX_SEARCH_RADIUS   7
#define AVD_MAX_PATCH_RADIUS    4
#define AVD_PRESET_RADIUS       (-1)

#define AVD_BRIGHTNESS_BINS 8
#define AVD_MAP_SIDE        32
#define AVD_SPECTRUM_SIZE   (3 * 64)
#define AVD_MAX_VARIANCE    1024

/* Errors are negative. */
typedef enum avd_status {
    AVD_OK = 0,
    AVD_AGAIN = 1, /* send: receive a frame first; receive: send one first */
    AVD_END = 2,   /* every frame has been received */
    AVD_ERROR_ARGUMENT = -1,
    AVD_ERROR_MEMORY = -2,
    AVD_ERROR_SYSTEM = -3,
    AVD_ERROR_UNSUPPORTED = -4,
    AVD_ERROR_TOO_LARGE = -5,
    AVD_ERROR_NO_BACKEND = -6,
    AVD_ERROR_DEVICE = -7, /* its driver failed, or it was lost */
    AVD_ERROR_DEVICE_MEMORY = -8,
    /* The library has caught itself misusing a driver, which is a fault to report. */
    AVD_ERROR_HANDLE = -9,  /* with a handle of a closed or different device */
    AVD_ERROR_THREAD = -10, /* while another thread uses the same GPU */
} avd_status;

/* Both return static strings. */
const char *avd_version(void);
const char *avd_status_string(avd_status status);

/* Counts from 1, and rises with every version in which the same settings give other frames. */
int avd_filter_revision(void);

typedef enum avd_log_level {
    AVD_LOG_WARNING, /* the result is not what was asked for */
    AVD_LOG_NOTICE,  /* worth one line to the user */
    AVD_LOG_DEBUG,
} avd_log_level;

/* Receives one line without its newline, on the thread that called the library, which it must
 * not call in turn. */
typedef void avd_log_callback(void *opaque, avd_log_level level, const char *line);

/* A processor to denoise on. It can serve any number of denoisers. */
typedef struct avd_device avd_device;

typedef struct avd_device_options {
    size_t size;
    const char *backends;  /* names to try in order, split by commas; NULL or "auto" for all */
    avd_log_callback *log; /* may be NULL */
    void *log_opaque;
    int threads; /* 0 for one per available processor */

    const char *cache_folder; /* for compiled kernels, made if need be; NULL for none */
    int index;                /* of the GPU within its back end; the CPU ignores it */

    /*
     * A GPU has to pass a small job with a known answer, once per process. At 0 that happens in
     * the calling process. Otherwise it happens in a child that has this many seconds, so that a
     * driver which crashes or hangs is only skipped.
     */
    double probe_timeout;
    /*
     * The program to spawn as that child, usually avd_probe_helper(). At NULL the child is forked.
     * The process must then have a single thread, and no device open: to open several, call
     * avd_device_list() first.
     */
    const char *probe_helper;
    /* The small job has these settings, and so runs their kernels. NULL stands for the defaults. */
    const struct avd_settings *settings;
} avd_device_options;

// clang-format off
#define AVD_DEVICE_OPTIONS_INIT \
    {sizeof(avd_device_options), NULL, NULL, NULL, 0, NULL, AVD_BEST_DEVICE, 0, NULL, NULL}
// clang-format on

/* Writes the user's usual `cache_folder` to `path` and returns that, or NULL if there is none. */
const char *avd_cache_folder(char *path, size_t size);

/* The path of the installed helper, or $AVDENOISE_PROBE_HELPER. */
const char *avd_probe_helper(void);

/* All that a helper's main() does. Only this prints and exits. */
int avd_probe_main(int argc, char **argv);

/* AVD_ERROR_ARGUMENT unless `backends` is a well-formed list of known names. Opens nothing. */
avd_status avd_backends_check(const char *backends);

enum {
    AVD_DEVICE_SOFTWARE = 1 << 0, /* a GPU API run on the CPU; "auto" passes over it */
    AVD_DEVICE_INTEGRATED = 1 << 1,
    AVD_DEVICE_FAULTY = 1 << 2, /* the obstacle is a failed probe, not something missing */
};

/* A device, or else a back end that has none to show. Valid during the callback only. */
typedef struct avd_device_info {
    size_t size;
    const char *backend;
    const char *name;     /* NULL if there is no device */
    const char *obstacle; /* why it cannot be used; NULL if it can */
    uint64_t memory;      /* in bytes; 0 if it has none of its own */
    int index;            /* negative if there is no device */
    unsigned flags;
} avd_device_info;

typedef void avd_device_callback(void *opaque, const avd_device_info *info);

/* Probes every device of the options' back ends, or those with the options' index, and then
 * reports each. The callback may open them. */
avd_status avd_device_list(const avd_device_options *options, avd_device_callback *each_device,
                           void *opaque);

/*
 * Opens the first back end that works. The first time that a process skips one, a notice in the
 * log says why. AVD_BEST_DEVICE prefers a discrete GPU to an integrated one. If a GPU is lost later
 * and another back end is allowed, the device and its denoisers go on there, with a notice.
 */
avd_status avd_device_open(avd_device **device, const avd_device_options *options);

/* Clears the pointer, which may be NULL already. Denoisers on the device keep it alive. */
void avd_device_close(avd_device **device);

/* The back end's name, such as "cpu", and a description for people. The device owns both. */
const char *avd_device_backend(const avd_device *device);
const char *avd_device_name(const avd_device *device);

/* What is known beyond its status of the last failure on the device or its denoisers, or "".
 * AVD_ERROR_ARGUMENT need not change it. The device owns the text. */
const char *avd_device_reason(const avd_device *device);

typedef enum avd_color {
    AVD_COLOR_GRAY, /* one plane */
    AVD_COLOR_YUV,  /* three planes */
} avd_color;

typedef struct avd_format {
    size_t size;
    int width, height;
    avd_color color;
    int depth; /* 8: samples are uint8_t; 9 to 16: the low bits of native-endian uint16_t */
    int chroma_shift_x, chroma_shift_y; /* log2 of the subsampling, 0 to 2; sizes round up */
} avd_format;

/* Each takes longer than the one before it, and gives a better picture. */
typedef enum avd_preset {
    AVD_PRESET_VERYFAST,
    AVD_PRESET_FAST,
    AVD_PRESET_MEDIUM,
    AVD_PRESET_SLOW,
    AVD_PRESET_VERYSLOW,
} avd_preset;

typedef enum avd_algorithm {
    AVD_ALGORITHM_TUBES,
    AVD_ALGORITHM_NLMEANS,
    AVD_ALGORITHM_NONE, /* measures the noise, and gives the frames back as they were */
} avd_algorithm;

typedef struct avd_settings {
    size_t size;
    /* Up to 1, the share of the noise that is removed; beyond, it multiplies the noise level. It is
     * multiplied by the figure for the plane. A plane at strength 0 comes back bit for bit. */
    double strength, luma_strength, chroma_strength;
    double sigma;        /* white noise of this many 8-bit steps; negative to measure the noise */
    int64_t first_frame; /* the number in the whole video of the first frame sent, from 0 */
    avd_preset preset;
    avd_algorithm algorithm;
    /* In frames and samples, from 0. Other algorithms than nlmeans take only AVD_PRESET_RADIUS. */
    int temporal_radius, search_radius, patch_radius;
    int reserved; /* 0 */
    /* Repairs, which are made at any strength and with any algorithm. Both are off at 0. */
    double dust;      /* specks, dropouts and hot pixels: 1 is usual, and more finds fainter ones */
    double deflicker; /* up to 1: the share of the flicker that is removed */
    /* Noise that was measured earlier, in place of measuring or `sigma`. It is copied. */
    const struct avd_profile *profile;
} avd_settings;

// clang-format off
#define AVD_FORMAT_INIT   {sizeof(avd_format), 0, 0, AVD_COLOR_YUV, 8, 1, 1}
#define AVD_SETTINGS_INIT \
    {sizeof(avd_settings), 1, 1, 1, -1, 0, AVD_PRESET_MEDIUM, AVD_ALGORITHM_TUBES, \
     AVD_PRESET_RADIUS, AVD_PRESET_RADIUS, AVD_PRESET_RADIUS, 0, 0, 0, NULL}
// clang-format on

/*
 * Output frame n depends only on n and on input frames n - *before to n + *after. A denoiser
 * that is given at least those, with `first_frame` set, returns the bytes of a whole run for n.
 */
avd_status avd_settings_context(const avd_settings *settings, int *before, int *after);

/*
 * Denoises generated frames on the device and with the plain C reference. Fails with
 * AVD_ERROR_DEVICE unless they give the same bytes. *psnr is that of the worst plane, and so is
 * infinite on success. A NULL `format` stands for a range of small ones.
 */
avd_status avd_device_self_test(avd_device *device, const avd_format *format,
                                const avd_settings *settings, double *psnr);

/* Receives the name of a pass, and its time for one frame. */
typedef void avd_pass_callback(void *opaque, const char *name, double seconds);

typedef struct avd_speed {
    size_t size;
    double frames_per_second;
    /* The longest chain of tasks that wait for each other, over all the work. No number of threads
     * shortens that. It is negative on a GPU, as are the next two. */
    double serial_share;
    double work; /* the seconds that all tasks of a frame take together */
    /* How many times faster than one thread 8, 16 and 64 would be, by replaying the tasks. This
     * leaves out that they would contend for memory. */
    double speedups[3];
} avd_speed;

// clang-format off
#define AVD_SPEED_INIT {sizeof(avd_speed), 0, 0, 0, {0}}
// clang-format on

/* Denoises generated frames for a few seconds, copies included. On a device too slow for that,
 * the format's width and height are halved as often as it takes. `each_pass` may be NULL. */
avd_status avd_device_benchmark(avd_device *device, avd_format *format,
                                const avd_settings *settings, avd_speed *speed,
                                avd_pass_callback *each_pass, void *opaque);

/* The caller's memory. Strides count bytes and may be negative; no alignment is needed. */
typedef struct avd_planes {
    void *data[AVD_MAX_PLANES];
    ptrdiff_t stride[AVD_MAX_PLANES];
} avd_planes;

enum {
    AVD_FRAME_SCENE_START = 1 << 0,
    AVD_FRAME_REPEAT = 1 << 1,   /* it repeats the frame before, and was given that one's result */
    AVD_FRAME_BY_FIELD = 1 << 2, /* the rest of the information is of its top field */
    AVD_FRAME_FILM = 1 << 3,     /* telecined: its fields were denoised in their film frames */
};

/* The noise of one plane, whatever the strength. Levels are standard deviations in 8-bit steps. */
typedef struct avd_noise {
    float sigma;
    float coarseness;  /* the correlation of neighbouring samples: 0 if white, and up to 1 */
    float persistence; /* the correlation from one frame to the next, along the motion */
    /* By luma, from black to white in equal steps; negative where the picture has too little. */
    float by_brightness[AVD_BRIGHTNESS_BINS];
} avd_noise;

/* Both members are as in avd_frame_info. Of the noise, only the levels count. */
typedef struct avd_profile {
    avd_noise noise[AVD_MAX_PLANES];
    float spectra[AVD_MAX_PLANES][AVD_SPECTRUM_SIZE];
} avd_profile;

typedef struct avd_frame_info {
    size_t size;
    int64_t number;
    unsigned flags;
    avd_noise noise[AVD_MAX_PLANES];            /* all 0 for a plane at strength 0 */
    float luma_map[AVD_MAP_SIDE][AVD_MAP_SIDE]; /* sigma in equal parts of the picture, by row */
    int specks, hot_pixels;                     /* that `dust` has repaired */
    float flicker; /* the exposure's standard deviation over its mean, if `deflicker` is on */
    /* The noise's variance over sigma squared, in the 8x8 frequencies of a DCT, by row: first of
     * what stands still, then of what changes slowly, then quickly. */
    float spectra[AVD_MAX_PLANES][AVD_SPECTRUM_SIZE];
} avd_frame_info;

// clang-format off
#define AVD_FRAME_INFO_INIT {sizeof(avd_frame_info), 0, 0, {{0, 0, 0, {0}}}, {{0}}, 0, 0, 0, {{0}}}
// clang-format on

typedef enum avd_scan {
    AVD_SCAN_PROGRESSIVE,
    AVD_SCAN_INTERLACED, /* this frame and the next 60 are denoised by field, or as film */
    AVD_SCAN_UNKNOWN,    /* the same if the pictures show it, and otherwise progressive */
} avd_scan;

/* A part of a frame whose strengths are those of the settings times these factors. */
typedef struct avd_zone {
    double luma_factor, chroma_factor;
    int left, top, width, height; /* in luma's samples; a width of 0 stands for the whole frame */
    const uint8_t *mask; /* if set, how much of the zone applies to each, from 0 to 255, by row */
} avd_zone;

/* What is known of a frame beside its samples. */
typedef struct avd_hints {
    size_t size;
    avd_scan scan;
    /* A later one lies over an earlier one. They are not copied, and must stay as they are until
     * the denoiser is destroyed or restarted. Give frames with the same zones the same pointer. */
    int zone_count;
    const avd_zone *zones;
} avd_hints;

// clang-format off
#define AVD_HINTS_INIT {sizeof(avd_hints), AVD_SCAN_PROGRESSIVE, 0, NULL}
// clang-format on

/* One stream of frames of one format. */
typedef struct avd_denoiser avd_denoiser;

/* Allocates all the memory that progressive frames will need. If the frames are too much for a GPU
 * and "cpu" was among the device's back ends, this denoiser runs there, with a notice in the log.
 */
avd_status avd_denoiser_create(avd_denoiser **denoiser, avd_device *device,
                               const avd_format *format, const avd_settings *settings);

/* Starts it over at another `first_frame`, as after a seek. Frames not yet received are dropped.
 * This keeps its memory on the device, and so is much quicker than creating another. */
avd_status avd_denoiser_restart(avd_denoiser *denoiser, int64_t first_frame);

/* Clears the pointer, which may be NULL already. Frames not yet received are dropped. */
void avd_denoiser_destroy(avd_denoiser **denoiser);

typedef void avd_line_callback(void *opaque, const char *line);

/* Describes the device in use and the passes with their inputs and outputs, in lines for people. */
avd_status avd_denoiser_explain(const avd_denoiser *denoiser, avd_line_callback *each_line,
                                void *opaque);

/* The hints apply to the next frame that is sent or primed. */
avd_status avd_denoiser_hint(avd_denoiser *denoiser, const avd_hints *hints);

/*
 * As avd_denoiser_send(), for a frame that is only context: it never comes back, and costs little.
 * Such frames count for `first_frame`, and have to precede all that are sent.
 */
avd_status avd_denoiser_prime(avd_denoiser *denoiser, const avd_planes *frame);

/* Copies the next frame in. AVD_AGAIN, with nothing taken, while a frame waits to be received. */
avd_status avd_denoiser_send(avd_denoiser *denoiser, const avd_planes *frame);

/* Marks the end of the input. */
avd_status avd_denoiser_finish(avd_denoiser *denoiser);

/*
 * Copies the next result out, or returns AVD_AGAIN or AVD_END and touches nothing. `info` may be
 * NULL. After an error other than AVD_ERROR_ARGUMENT, the denoiser can only be destroyed.
 */
avd_status avd_denoiser_receive(avd_denoiser *denoiser, const avd_planes *frame,
                                avd_frame_info *info);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif

#ifdef __cplusplus
}
#endif

#endif
