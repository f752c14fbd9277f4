#include "src/cli/command.h"

#include "base/common.h"
#include "src/cli/batch.h"
#include "src/cli/console/message.h"
#include "src/cli/console/results.h"
#include "src/cli/task.h"

#define MOST_SCOUTED 12

static bool check_usage(Options *options)
{
    MediaCodec *codec = &options->codec;
    codec->name = codec->name         ? media_codec_spelling(codec->name)
                  : codec->keep_grain ? "av1"
                                      : NULL;
    if (!media_check_codec(codec))
        return false;
    if (options->action == ACTION_PREVIEW)
        return task_preview_codec(options);
    /* In a batch, an extension that will not do fails only its own file. */
    if ((options->output || options->format) &&
        !job_container(options, options->inputs[0], options->output))
        return false;
    return !options->resume || !options->output || !output_file_is_stream(options->output) ||
           message_fail("--resume", "OUTPUT has to be a regular file");
}

static void warn_of_zones(const ZoneList *list, const Options *options)
{
    bool has_strength = false, has_region = false;
    for (const MediaZone *zone = list->zones; zone < list->zones + list->count; zone++) {
        has_strength |=
            zone->strength >= 0 || zone->luma_strength >= 0 || zone->chroma_strength >= 0;
        has_region |= zone->width || zone->mask.samples;
    }
    if (list->count && !has_strength)
        message_print(MEDIA_NOTICE, NULL, "no zone changes anything; add the like of strength=0.5");
    else if (has_region && options->codec.keep_grain)
        message_print(MEDIA_NOTICE, NULL, "AV1 adds its grain everywhere, also in a zone's region");
}

static ExitStatus load_settings(Worker *worker)
{
    const Options *options = worker->options;
    const bool reads = options->action != ACTION_ANALYZE;
    if (reads && options->profile_file &&
        !profile_file_read(&worker->profile, options->profile_file))
        return STATUS_FAILED;
    const ExitStatus status =
        zone_list_load(&worker->zones, reads ? options->zone_file : NULL, &options->zones);
    if (status == STATUS_DONE)
        warn_of_zones(&worker->zones, options);
    return status;
}

/* Of a few that are spread over the list. Failing that, the first, whose job tells what is wrong.
 */
static const char *find_noisiest(Worker *worker, const Sources *sources)
{
    const int count = imin(sources->count, MOST_SCOUTED);
    const char *noisiest = sources->list->path;
    double most = -1;
    for (int i = 0; count > 1 && i < count && !worker->device_failed; i++) {
        const char *path = sources->list[(int64_t)i * sources->count / count].path;
        const double noise = job_find_noise(worker, path);
        if (noise > most) {
            most = noise;
            noisiest = path;
        }
    }
    return noisiest;
}

/* The first option that names a file which describes one input; or NULL. */
static const char *option_for_one_input(const Options *options)
{
    const bool analyzes = options->action == ACTION_ANALYZE;
    return options->grain_table                ? "--grain-table"
           : analyzes && options->zone_file    ? "--zone-file"
           : analyzes && options->profile_file ? "--noise-profile"
                                               : NULL;
}

static ExitStatus run_jobs(Worker *worker, const Sources *sources)
{
    const Options *options = worker->options;
    if (!sources->count && sources->walked)
        message_print(options->output ? MEDIA_ERROR : MEDIA_WARNING, options->inputs[0],
                      "there is no video in this folder; " INPUT_HINT_OF_IMAGES);
    if (!options->output && (options->output_folder || sources->walked || sources->count > 1)) {
        const char *option = option_for_one_input(options);
        if (!option)
            return batch_run(worker, sources);
        message_fail(option, "it describes one video; give one INPUT, and no folder");
        return STATUS_USAGE;
    }
    if (!sources->count)
        return STATUS_FAILED;
    const FileJob job = {.input = find_noisiest(worker, sources), .output = options->output};
    return worker->device_failed ? STATUS_FAILED : outcome_status(job_run(worker, &job));
}

static ExitStatus prepare_and_run(Worker *worker, Options *options, Sources *sources)
{
    const double timeout = options->device.options.probe_timeout;
    if (!media_probe_encoder(&options->codec, timeout))
        return STATUS_FAILED;
    options->hwaccel = media_probe_hwaccel(options->hwaccel, timeout);
    const ExitStatus status = load_settings(worker);
    if (status != STATUS_DONE)
        return status;
    if (!sources_find(sources, options) ||
        (options->action == ACTION_ANALYZE && !(worker->results = results_open())))
        return STATUS_FAILED;
    return run_jobs(worker, sources);
}

ExitStatus command_run(Options *options)
{
    if (!check_usage(options))
        return STATUS_USAGE;
    Worker worker = {.options = options};
    Sources sources = {0};
    const ExitStatus status = prepare_and_run(&worker, options, &sources);
    devices_close(&worker.devices);
    sources_close(&sources);
    zone_list_close(&worker.zones);
    return !worker.results || results_close(worker.results) ? status : STATUS_FAILED;
}
