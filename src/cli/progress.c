#include "src/cli/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "src/cli/console/message.h"

#define REDRAW_SECONDS 0.2
#define MAX_SECONDS    (1000 * 3600 - 1)

enum {
    BAR_WIDTH = 20,
    DEFAULT_COLUMNS = 80,
};

static size_t terminal_columns(void)
{
    struct winsize size;
    return !ioctl(STDERR_FILENO, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

static void draw(int64_t done, int64_t total, double speed)
{
    static const char full[BAR_WIDTH + 1] = "####################";
    const bool total_known = total >= done;
    char pace[64] = "", line[160];

    if (speed > 0 && total_known) {
        const int left = (int)fmin(ceil((double)(total - done) / speed), MAX_SECONDS);
        snprintf(pace, sizeof(pace), ", %.1f fps, %d:%02d:%02d left", speed, left / 3600,
                 left / 60 % 60, left % 60);
    } else if (speed > 0) {
        snprintf(pace, sizeof(pace), ", %.1f fps", speed);
    }

    if (total_known) {
        const double share = (double)done / (double)total;
        snprintf(line, sizeof(line), "[%-*.*s] %3d%%  frame %" PRId64 " of %" PRId64 "%s",
                 BAR_WIDTH, (int)(share * BAR_WIDTH), full, (int)(share * 100), done, total, pace);
    } else {
        snprintf(line, sizeof(line), "frame %" PRId64 "%s", done, pace);
    }

    /* A line that wraps cannot be erased. */
    const size_t columns = terminal_columns();
    if (columns <= sizeof(line))
        line[columns - 1] = '\0';
    message_status(line);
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
    if (progress->style == PROGRESS_BAR)
        draw(done, total, elapsed > 0 ? (double)(done - progress->first_count) / elapsed : 0);
    else if (progress->style == PROGRESS_JSON)
        print_count(progress);
}

static void print_last_line(const Progress *progress, double speed)
{
    const MediaScene *whole = &progress->whole;
    char noise[96] = "";
    for (int p = 0, length = 0; p < whole->planes; p++)
        if (progress->measured[p])
            length += snprintf(noise + length, sizeof(noise) - length, "%s%c %.1f",
                               length ? ", " : "; noise ", "YUV"[p],
                               fmin(whole->noise[p].sigma, AVD_MAX_SIGMA));
    message_format(MEDIA_NOTICE, progress->input, "%" PRId64 " %s at %.1f fps on %s (%s)%s",
                   whole->frames, whole->frames == 1 ? "frame" : "frames", speed,
                   avd_device_backend(progress->devices->list[0]), progress->devices->names, noise);
}

static void add_findings(const Progress *progress, double speed)
{
    const MediaScene *whole = &progress->whole;
    double sigmas[AVD_MAX_PLANES];
    for (int p = 0; p < whole->planes; p++)
        sigmas[p] = progress->measured[p] ? whole->noise[p].sigma : -1;
    message_add_number("fps", speed);
    message_add_string("backend", avd_device_backend(progress->devices->list[0]));
    message_add_string("device", progress->devices->names);
    message_add_numbers("sigma", sigmas, whole->planes);
}

void progress_end(const Progress *progress, Outcome outcome)
{
    const bool has_findings = progress->devices && outcome != OUTCOME_FAILED;
    const double speed =
        (double)progress->whole.frames / fmax(clock_seconds() - progress->start_time, 1e-6);
    if (progress->style == PROGRESS_BAR)
        message_status("");
    if (progress->style != PROGRESS_JSON) {
        if (has_findings && outcome == OUTCOME_DONE && progress->output)
            print_last_line(progress, speed);
        return;
    }
    if (progress->frames != progress->frames_shown)
        print_count(progress);
    begin_event(progress, "end");
    message_add_string("result", outcome_name(outcome));
    message_add_count("frames", progress->frames);
    if (has_findings)
        add_findings(progress, speed);
    message_end_event();
}
