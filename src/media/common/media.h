/* Denoises a media file. This header is all that the rest of the program sees of libav. */
#ifndef SRC_MEDIA_COMMON_MEDIA_H
#define SRC_MEDIA_COMMON_MEDIA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "src/avdenoise.h"

#define MEDIA_CONTAINER_Y4M     "yuv4mpegpipe"
#define MEDIA_CONTAINER_IMAGES  "image2"   /* one still, or a sequence of them */
#define MEDIA_CONTAINER_PARTS   "matroska" /* what their video suits, unless told otherwise */
#define MEDIA_MAX_EXTENSION     16
#define MEDIA_MAX_RATE          1000
#define MEDIA_MAX_DEVICES       32
#define MEDIA_MAX_CODEC_OPTIONS 64

typedef enum MediaLevel {
    MEDIA_ERROR,
    MEDIA_WARNING, /* something of the input is lost */
    MEDIA_NOTICE,
    MEDIA_DEBUG,
} MediaLevel;

/* Receives one line without its newline, from any thread. `file` may be NULL. */
typedef void MediaLog(MediaLevel level, const char *file, const char *line);

/* Called after each frame is encoded. `total` is an estimate, or 0 if there is none. */
typedef void MediaProgress(void *opaque, int64_t done, int64_t total);

typedef struct MediaFile {
    const char *name; /* for messages, and as a hint of the input's format; never opened */
    int fd;           /* stays the caller's */
} MediaFile;

/* Numbered image files, in place of one input. */
typedef struct MediaImages {
    int64_t *numbers; /* rising */
    size_t count;
    int (*open)(void *opaque, int64_t number); /* a descriptor to close, or -1 with errno set */
    void *opaque;
} MediaImages;

/* Numbered image files, in place of one output. Both calls report their own failures. */
typedef struct MediaSequence {
    /* One at a time, for frames in a row. `frame` counts from 0 in the whole input. */
    bool (*open)(void *opaque, int64_t frame, MediaFile *file);
    bool (*close)(void *opaque, MediaFile *file);
    void *opaque;
} MediaSequence;

/* The files of a job that is done in parts. They count from 1. */
typedef struct MediaParts {
    int count;            /* 0 if they are cut as the work goes on */
    const char *settings; /* all that shapes the video, as text; NULL for joining */
    /* For reading. Sets the name, which lasts until the next call, even if it fails with errno. */
    bool (*open)(void *opaque, int index, MediaFile *file);
    /* For writing, one at a time. These two report their own failures. */
    bool (*create)(void *opaque, int index, MediaFile *file);
    bool (*publish)(void *opaque);
    void *opaque;
    bool skimmed; /* their packets are not verified beforehand, but only as they are joined */
} MediaParts;

typedef enum MediaFields {
    MEDIA_FIELDS_AUTO,
    MEDIA_FIELDS_PROGRESSIVE,
    MEDIA_FIELDS_TOP_FIRST,
    MEDIA_FIELDS_BOTTOM_FIRST,
} MediaFields;

typedef struct MediaRate {
    int frames, seconds;
} MediaRate;

typedef struct MediaPicture {
    MediaRate rate; /* of numbered images; zeros for their own */
    MediaFields fields;
    int depth; /* 8, 9, 10, 12, 14 or 16; 0 keeps the source's */
    bool dither;
} MediaPicture;

typedef enum MediaHwaccel {
    MEDIA_HWACCEL_NONE,
    MEDIA_HWACCEL_AUTO,
    MEDIA_HWACCEL_CUDA,
    MEDIA_HWACCEL_VAAPI,
    MEDIA_HWACCEL_VULKAN,
} MediaHwaccel;

typedef struct MediaCodec {
    const char *name; /* of an encoder or a codec; NULL for one that suits the source */
    double crf;       /* negative for the encoder's transparent quality */
    bool lossless;
    bool keep_grain; /* AV1 then carries the noise that was removed */
    int option_count;
    const char *options[MEDIA_MAX_CODEC_OPTIONS]; /* KEY=VALUE */
} MediaCodec;

/* Times are in microseconds, and count from the first frame. A limit of 0 is none. */
typedef struct MediaRange {
    int64_t start, duration;
    int frames;
} MediaRange;

typedef struct MediaMask {
    int width, height;
    uint8_t *samples; /* for free() */
} MediaMask;

/* A frame's number, or a time as in a range. */
typedef struct MediaMark {
    int64_t value;
    bool is_frame;
} MediaMark;

/* Other strengths for some frames. Places are in the picture as it is shown, and so upright. */
typedef struct MediaZone {
    MediaMark from, until;                           /* `until` itself is left out */
    double strength, luma_strength, chroma_strength; /* negative for the job's */
    int left, top, width, height;                    /* a width of 0 for no rectangle */
    MediaMask mask;                                  /* without samples for none */
    char *text;                                      /* for messages */
} MediaZone;

typedef enum MediaShow {
    MEDIA_SHOW_RESULT,
    MEDIA_SHOW_SPLIT,
    MEDIA_SHOW_NOISE,
    MEDIA_SHOW_MAP,
} MediaShow;

#define MEDIA_PLACES 8

typedef enum MediaSegments {
    MEDIA_SEGMENT_PER_SCENE,
    MEDIA_ONE_SEGMENT,
} MediaSegments;

typedef struct MediaGrain {
    const MediaFile *table; /* may be NULL */
    MediaSegments segments;
} MediaGrain;

/* A run of frames, and the mean of their noise. Times are in seconds. */
typedef struct MediaScene {
    int64_t first_frame, frames;
    double start, duration;
    int planes;
    avd_noise noise[AVD_MAX_PLANES];
    float spectra[AVD_MAX_PLANES][AVD_SPECTRUM_SIZE];
    float by_place[MEDIA_PLACES][MEDIA_PLACES]; /* luma's sigma, by row */
    float specks, hot_pixels, flicker;          /* as in avd_frame_info */
    float dusty_share;                          /* of the frames, that have any speck */
} MediaScene;

typedef void MediaSceneCallback(void *opaque, const MediaScene *scene);

/* What a job has taken. It starts zeroed. */
typedef struct MediaCosts {
    int64_t bytes_in, bytes_out;
    double filter_seconds, encoder_seconds; /* that went by in each; they work side by side */
    const char *encoder; /* static, as is the next; NULL if nothing was encoded */
    const char *faster;  /* an option that would speed it up, or NULL */
} MediaCosts;

typedef struct MediaJob {
    MediaFile input, output;
    const MediaImages *images;     /* if set, `input` is a pattern, and open on the first image */
    const MediaSequence *sequence; /* if set, `output` is a pattern, and has no descriptor */
    const MediaParts *parts;       /* NULL for media_run() */
    MediaPicture picture;
    MediaHwaccel hwaccel; /* one that has passed its probe */
    MediaCodec codec;
    const char *container;     /* NULL to write no video */
    bool container_is_a_guess; /* parts are made for any, and joining tells which */
    bool allow_loss;           /* of picture or sound, which is otherwise an error */
    MediaRange range;
    MediaShow show;
    MediaGrain grain;
    avd_device *const *devices;
    int device_count;
    avd_settings settings;
    bool profile_is_gray;   /* that of the settings */
    const MediaZone *zones; /* a later one lies over an earlier one */
    int zone_count;
    int threads;             /* the most for each codec and for conversions; 0 for no limit */
    MediaProgress *progress; /* may be NULL */
    void *progress_opaque;
    avd_line_callback *explain;     /* receives the plan before the first frame; may be NULL */
    MediaSceneCallback *each_scene; /* may be NULL */
    void *scene_opaque;
    MediaCosts *costs;             /* may be NULL */
    const struct Watcher *watcher; /* only for the code behind this header */
} MediaJob;

typedef enum MediaResult {
    MEDIA_COMPLETE,
    MEDIA_SALVAGED, /* the input is damaged; the output is a sound file of what was decoded */
    MEDIA_FAILED,
    MEDIA_SKIPPED, /* the work had been done before */
} MediaResult;

/* Comes before any other call. */
void media_init(MediaLog *log);

/* The container that a file name's extension asks for, or NULL if none can be written. */
const char *media_container_for(const char *file_name);

/* Whether it is usual to find AV1 in it. */
bool media_container_takes_av1(const char *container);

/* The container of a file that can be read and written, whatever its name; or NULL. */
const char *media_container_of(const MediaFile *file);

/* The container with this name or usual extension, or NULL. */
const char *media_container_named(const char *name);

/* The extension, without its dot, for what media_container_named() knows. May use `buffer`. */
const char *media_extension_for(const char *format, char buffer[MEDIA_MAX_EXTENSION]);

/* The codec that a format such as "jpg" stands for, or NULL if it is no type of image. */
const char *media_image_codec_for(const char *format);

/* libav's name for a codec or encoder as people type it, such as "H.265"; or else `name`. */
const char *media_codec_spelling(const char *name);

/* Of such a name. */
bool media_is_av1(const char *name);

/* Reports what is wrong with the settings, as far as can be told without an input. */
bool media_check_codec(const MediaCodec *settings);

/*
 * These two try hardware codecs in a child that has so many seconds, or at 0 in this process. They
 * fork, and so come before any thread or device. The first returns what is to be used, and tells if
 * that is software. The second reports why the encoder will not do.
 */
MediaHwaccel media_probe_hwaccel(MediaHwaccel wanted, double timeout);
bool media_probe_encoder(const MediaCodec *settings, double timeout);

/* Logs the cause of any result but MEDIA_COMPLETE. `whole` takes all the frames for one scene. */
MediaResult media_run(const MediaJob *job, MediaScene *whole);

/* Decodes the input up to the end of the range, and logs any damage. */
bool media_is_damaged(const MediaJob *job);

/* Whether a file is video, or is named as if it were. If it says how long it is, `pixels` gets
 * those of all its frames, and otherwise 0. Logs nothing. */
bool media_is_video(const MediaFile *file, double *pixels);
bool media_is_named_like_video(const char *name);

/* From any image, of which white counts fully. Reports a failure. */
bool media_load_mask(MediaMask *mask, const MediaFile *file);

#define MEDIA_MAX_PANELS 7

/* One of the two is negative, and stays the job's own. */
typedef struct MediaPanel {
    int preset;
    double strength;
} MediaPanel;

/* What to show beside the source. */
typedef struct MediaPreview {
    int count;
    MediaPanel panels[MEDIA_MAX_PANELS];
    int x, y; /* the middle of the crop; negative to have one chosen */
} MediaPreview;

/* Looks at a few frames, and returns how noisy the worst is, with its time. Logs nothing. */
double media_find_noise(const MediaJob *job, int64_t *start);

/* Writes one image, in the named codec, of the frame at the start of the range. */
MediaResult media_preview(const MediaJob *job, const MediaPreview *preview);

/* The same as media_run() for one of a known count of parts, with video for the job's container.
 * Unless `replace`, a sound part of this job is kept, and one of another job is an error. */
MediaResult media_make_part(const MediaJob *job, int index, bool replace, MediaScene *whole);

/* The same for all that is missing of parts that are cut as the work goes on. */
MediaResult media_make_missing_parts(const MediaJob *job, MediaScene *whole);

/* Whether there is a sound first part, of this job. */
bool media_has_first_part(const MediaJob *job);

/* Reads parts that are cut as the work goes on, and tells whether one is damaged. */
bool media_has_damaged_part(const MediaJob *job);

/* Makes the output from all the parts. Needs no device and no settings. */
MediaResult media_join(const MediaJob *job);

#endif
