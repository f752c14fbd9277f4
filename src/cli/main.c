#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "src/avdenoise.h"
#include "src/cli/device.h"
#include "src/cli/diagnostics.h"
#include "src/cli/message.h"
#include "src/cli/options.h"
#include "src/cli/output_file.h"
#include "src/cli/progress.h"
#include "src/cli/signals.h"
#include "src/media/media.h"

typedef enum ExitStatus {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3,
} ExitStatus;

/* Keeps a file from taking the number of a closed standard stream, which stays unusable. */
static bool reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
            return false;
    return true;
}

static bool open_input(MediaFile *input, const char *name)
{
    if (strcmp(name, "-") != 0)
        *input = (MediaFile){name, open(name, O_RDONLY | O_NOCTTY | O_CLOEXEC)};
    else
        *input = (MediaFile){"standard input", fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (input->fd < 0)
        return message_fail(input->name, strerror(errno));
    if (isatty(input->fd)) {
        close(input->fd);
        return message_fail(input->name, "will not read video from a terminal");
    }
    return true;
}

static ExitStatus run_job(MediaJob *job, const Options *options)
{
    OutputFile output;
    if (!output_file_open(&output, options->output, options->overwrite, job->input.fd))
        return STATUS_FAILED;
    job->output = output.file;

    const MediaResult result =
        device_open(&job->device, &options->device) ? media_run(job) : MEDIA_FAILED;
    progress_erase();
    avd_device_close(&job->device);

    if (result == MEDIA_FAILED) {
        output_file_discard(&output);
        return STATUS_FAILED;
    }
    if (!output_file_commit(&output))
        return STATUS_FAILED;
    return result == MEDIA_SALVAGED ? STATUS_DAMAGED : STATUS_DONE;
}

/* It was asked for, so it outranks --quiet. */
static void print_explanation(void *opaque, const char *line)
{
    (void)opaque;
    message_print(MEDIA_ERROR, NULL, line);
}

static ExitStatus denoise(const Options *options)
{
    Progress progress = {0};
    MediaJob job = {
        .container = media_container_for(options->output),
        .picture = options->picture,
        .codec = options->codec,
        .settings = options->settings,
        .threads = options->device.threads,
        .progress_opaque = &progress,
        .explain = options->explain ? print_explanation : NULL,
    };
    if (options->verbosity >= MEDIA_NOTICE && isatty(STDERR_FILENO))
        job.progress = progress_update;
    if (!job.container && output_file_is_stream(options->output))
        job.container = MEDIA_CONTAINER_Y4M;
    if (!job.container) {
        message_fail(options->output, "the extension names no video container that can be written; "
                                      "use .mkv, .mp4 or .y4m");
        return STATUS_USAGE;
    }

    if (!open_input(&job.input, options->input))
        return STATUS_FAILED;
    const ExitStatus status = run_job(&job, options);
    close(job.input.fd);
    return status;
}

static ExitStatus print_information(Action action)
{
    if (action == ACTION_HELP)
        fputs(options_help, stdout);
    else
        printf("avdenoise %s\n", avd_version());
    if (!fflush(stdout) && !ferror(stdout))
        return STATUS_DONE;
    message_fail("standard output", strerror(errno));
    return STATUS_FAILED;
}

int main(int argc, char **argv)
{
    /* One write per line keeps the messages of parallel runs apart. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (!reserve_standard_descriptors() || !signals_install()) {
        message_fail("cannot start", strerror(errno));
        return STATUS_FAILED;
    }

    Options options;
    if (!options_parse(&options, argc, argv))
        return STATUS_USAGE;
    if (options.action == ACTION_HELP || options.action == ACTION_VERSION)
        return print_information(options.action);

    message_set_verbosity(options.verbosity);
    if (options.action != ACTION_DENOISE)
        return diagnostics_run(&options, NULL) ? STATUS_DONE : STATUS_FAILED;
    media_init(message_print);
    return denoise(&options);
}
