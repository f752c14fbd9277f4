#include "src/cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "src/cli/console/message.h"

#define REDRAW_SECONDS     0.2
#define LEAST_WAIT_SECONDS 0.5
#define MAX_SECONDS        (1000 * 3600 - 1)

enum {
    BAR_WIDTH = 20,
    SIZE_LENGTH = 24,
    DEFAULT_COLUMNS = 80,
};

static size_t terminal_columns(void)
{
    struct winsize size;
    return !ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

typedef struct Clock {
    char text[16];
} Clock;

static Clock clock_of(double seconds)
{
    const int whole = (int)fmin(ceil(seconds), MAX_SECONDS);
    Clock clock;
    snprintf(clock.text, sizeof(clock.text), "%d:%02d:%02d", whole / 3600, whole / 60 % 60,
             whole % 60);
    return clock;
}

/* `share` is negative if it is not known, and `speed` is 0. */
static void draw(double share, const char *place, double speed, double seconds_left)
{
    static const char full[BAR_WIDTH + 1] = "####################";
    char bar[BAR_WIDTH + 16] = "", pace[32] = "", left[32] = "", line[192];
    if (share >= 0)
        snprintf(bar, sizeof(bar), "[%-*.*s] %3d%%  ", BAR_WIDTH, (int)(share * BAR_WIDTH), full,
                 (int)(share * 100));
    if (speed > 0)
        snprintf(pace, sizeof(pace), ", %.1f fps", speed);
    if (speed > 0 && share >= 0)
        snprintf(left, sizeof(left), ", %s left", clock_of(seconds_left).text);
    snprintf(line, sizeof(line), "%s%s%s%s", bar, place, pace, left);

    /* A line that wraps cannot be erased. */
    const size_t columns = terminal_columns();
    if (columns <= sizeof(line))
        line[columns - 1] = '\0';
    message_status(line);
}

static void draw_file(int64_t done, int64_t total, double speed)
{
    char place[64];
    const int length = snprintf(place, sizeof(place), "frame %" PRId64, done);
    if (total < done) {
        draw(-1, place, speed, 0);
        return;
    }
    snprintf(place + length, sizeof(place) - length, " of %" PRId64, total);
    draw((double)done / (double)total, place, speed,
         speed > 0 ? (double)(total - done) / speed : 0);
}

/* What is left goes at the pace of all that is done. */
static void draw_tour(const Progress *progress, double speed)
{
    const Tour *tour = progress->tour;
    /* Of a file of unknown length, nothing counts until it is done. */
    const double per_frame = progress->total ? tour->work_of_file / fmax((double)progress->total,
                                                                         (double)progress->frames)
                                             : 0;
    const double done = tour->work_done + per_frame * (double)progress->frames;
    const double whole = tour->work_done + tour->work_of_file + tour->work_after;
    const double timed = done - per_frame * (double)progress->first_count;
    const double seconds = tour->seconds + progress->last_shown - progress->first_frame_time;
    char place[64];
    snprintf(place, sizeof(place), "file %d of %d", tour->file, tour->files);
    draw(done / whole, place, timed > 0 ? speed : 0,
         timed > 0 ? (whole - done) * seconds / timed : 0);
}

static void begin_event(const Progress *progress, const char *event)
{
    message_begin_event(event);
    message_add_string("input", progress->input);
    message_add_string("output", progress->output);
}

static void print_count(const Progress *progress)
{
    begin_event(progress, "progress");
    message_add_count("frames", progress->frames);
    message_add_count("total", progress->total >= progress->frames ? progress->total : -1);
    message_end_event();
}

void progress_start(Progress *progress, ProgressStyle style, const char *input, const char *output)
{
    *progress =
        (Progress){.style = style, .input = input, .output = output, .start_time = clock_seconds()};
    if (style == PROGRESS_JSON) {
        begin_event(progress, "start");
        message_end_event();
    }
}

void progress_update(void *opaque, int64_t done, int64_t total)
{
    Progress *progress = opaque;
    const double time = clock_seconds();
    progress->frames = done;
    progress->total = total;
    /* Speed counts from the first frame, which is late by the time it takes to fill the window. */
    if (!progress->first_count) {
        progress->first_count = done;
        progress->first_frame_time = time;
    } else if (time - progress->last_shown < REDRAW_SECONDS && done != total) {
        return;
    }

    const double elapsed = time - progress->first_frame_time;
    progress->last_shown = time;
    progress->frames_shown = done;
    const double speed = elapsed > 0 ? (double)(done - progress->first_count) / elapsed : 0;
    const Tour *tour = progress->tour;
    if (progress->style == PROGRESS_BAR && tour && tour->files > 1 && tour->work_of_file > 0)
        draw_tour(progress, speed);
    else if (progress->style == PROGRESS_BAR)
        draw_file(done, total, speed);
    else if (progress->style == PROGRESS_JSON)
        print_count(progress);
}

static void describe_size(char text[SIZE_LENGTH], int64_t bytes)
{
    const char *prefix = "kMGT";
    double size = (double)bytes / 1000;
    for (; size >= 999.95 && prefix[1]; prefix++)
        size /= 1000;
    snprintf(text, SIZE_LENGTH, "%.1f %cB", size, *prefix);
}

SizesText progress_describe_sizes(int64_t bytes_in, int64_t bytes_out)
{
    char in[SIZE_LENGTH], out[SIZE_LENGTH];
    describe_size(in, bytes_in);
    describe_size(out, bytes_out);
    SizesText sizes;
    snprintf(sizes.text, sizeof(sizes.text), "%s in, %s out", in, out);
    return sizes;
}

static bool waited_for_encoder(const MediaCosts *costs, double seconds)
{
    return seconds >= LEAST_WAIT_SECONDS && costs->encoder_seconds > seconds / 2 &&
           costs->encoder_seconds > 1.5 * costs->filter_seconds;
}

static void print_last_line(const Progress *progress, double seconds)
{
    const MediaScene *whole = &progress->whole;
    const MediaCosts *costs = &progress->costs;
    char noise[96] = "", wait[192] = "";
    for (int p = 0, length = 0; p < whole->planes; p++)
        if (progress->measured[p])
            length += snprintf(noise + length, sizeof(noise) - length, "%s%c %.1f",
                               length ? ", " : "; noise ", "YUV"[p],
                               fmin(whole->noise[p].sigma, AVD_MAX_SIGMA));
    if (waited_for_encoder(costs, seconds))
        snprintf(wait, sizeof(wait), "; the encoder, %s, took %.1f of %.1f s%s%s", costs->encoder,
                 costs->encoder_seconds, seconds, costs->faster ? "; to speed it up, add " : "",
                 costs->faster ? costs->faster : "");
    message_format(MEDIA_NOTICE, progress->input, "%" PRId64 " %s at %.1f fps on %s (%s)%s; %s%s",
                   whole->frames, whole->frames == 1 ? "frame" : "frames",
                   (double)whole->frames / seconds, avd_device_backend(progress->devices->list[0]),
                   progress->devices->names, noise,
                   progress_describe_sizes(costs->bytes_in, costs->bytes_out).text, wait);
}

static void add_findings(const Progress *progress, double seconds)
{
    const MediaCosts *costs = &progress->costs;
    const MediaScene *whole = &progress->whole;
    double sigmas[AVD_MAX_PLANES];
    for (int p = 0; p < whole->planes; p++)
        sigmas[p] = progress->measured[p] ? whole->noise[p].sigma : -1;
    message_add_number("fps", (double)whole->frames / seconds);
    message_add_string("backend", avd_device_backend(progress->devices->list[0]));
    message_add_string("device", progress->devices->names);
    message_add_numbers("sigma", sigmas, whole->planes);
    message_add_number("seconds", seconds);
    message_add_number("filter_seconds", costs->filter_seconds);
    message_add_number("encoder_seconds", costs->encoder_seconds);
    message_add_string("faster", waited_for_encoder(costs, seconds) ? costs->faster : NULL);
}

void progress_end(const Progress *progress, Outcome outcome)
{
    const bool has_findings = progress->devices && outcome != OUTCOME_FAILED;
    const double seconds = fmax(clock_seconds() - progress->start_time, 1e-6);
    if (progress->style == PROGRESS_BAR)
        message_status("");
    if (progress->style != PROGRESS_JSON) {
        if (has_findings && outcome == OUTCOME_DONE && progress->output)
            print_last_line(progress, seconds);
        return;
    }
    if (progress->frames != progress->frames_shown)
        print_count(progress);
    begin_event(progress, "end");
    message_add_string("result", outcome_name(outcome));
    message_add_count("frames", progress->frames);
    if (progress->costs.bytes_out && outcome != OUTCOME_FAILED) {
        message_add_count("bytes_in", progress->costs.bytes_in);
        message_add_count("bytes_out", progress->costs.bytes_out);
    }
    if (has_findings)
        add_findings(progress, seconds);
    message_end_event();
}
