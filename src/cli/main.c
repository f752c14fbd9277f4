#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "src/avdenoise.h"
#include "src/cli/batch.h"
#include "src/cli/console/message.h"
#include "src/cli/diagnostics.h"
#include "src/cli/files/originals.h"
#include "src/cli/files/output_file.h"
#include "src/cli/files/signals.h"
#include "src/cli/job.h"
#include "src/cli/options/options.h"
#include "src/media/common/media.h"

/* Keeps a file from taking the number of a closed standard stream, which stays unusable. */
static bool reserve_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
            return false;
    return true;
}

static ExitStatus denoise(Options *options)
{
    if (!media_check_codec(&options->codec))
        return STATUS_USAGE;
    /* In a batch, an extension that will not do fails only its own file. */
    if ((options->output || options->format) &&
        !job_container(options, options->inputs[0], options->output))
        return STATUS_USAGE;
    if (options->resume && options->output && output_file_is_stream(options->output)) {
        message_fail("--resume", "OUTPUT has to be a regular file");
        return STATUS_USAGE;
    }
    for (int i = 0; i < options->input_count; i++)
        if (!originals_add(options->inputs[i]))
            return STATUS_FAILED;

    const double timeout = options->device.options.probe_timeout;
    if (!media_probe_encoder(&options->codec, timeout))
        return STATUS_FAILED;
    options->hwaccel = media_probe_hwaccel(options->hwaccel, timeout);

    Worker worker = {.options = options};
    const FileJob job = {.input = options->inputs[0], .output = options->output};
    const ExitStatus status =
        options->output_folder ? batch_run(&worker) : outcome_status(job_run(&worker, &job));
    devices_close(&worker.devices);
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
    if (options_is_diagnostic(&options))
        return diagnostics_run(&options, NULL) ? STATUS_DONE : STATUS_FAILED;
    media_init(message_print);
    if (options.codec.name)
        options.codec.name = media_codec_spelling(options.codec.name);
    return denoise(&options);
}
