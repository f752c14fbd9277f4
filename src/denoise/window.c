#include "src/denoise/window.h"

#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/planner.h"

/* Noise is measured once in this many frames, and at the start of every scene. */
#define MEASURE_PERIOD 4
/* The oldest entry that a step reads lies this far before the picture it is at. */
#define LOOK_BACK imax(NOISE_RADIUS, TUBE_MAX)

/* The pictures that tubes starting at one picture run through. */
typedef struct Span {
    int length;       /* 0 if the scene ends too soon after that picture */
    bool first, last; /* of its scene */
} Span;

int window_latency(int lag)
{
    return CUT_RADIUS + TUBE_MAX + NOISE_RADIUS + 3 * lag;
}

void window_context(int *before, int *after)
{
    /* A picture lies in the spans that start up to TUBE_MAX - 1 before it. The oldest measurement
     * that they pool depends on whether its picture starts a scene. */
    *before = TUBE_MAX - 1 + NOISE_RADIUS + CUT_RADIUS + 1;
    *after = window_latency(0);
}

void window_carve(Window *window, Region *region)
{
    window->capacity = window_latency(window->engine->backend->lag) + LOOK_BACK + 2;
    window->entries = region_take(region, window->capacity * sizeof(Entry));
    for (int p = 0; p < window->plan->planes; p++)
        noise_carve(&window->scratch[p], region, window->plan->noise_samples);
}

Entry *window_entry(const Window *window, int64_t sequence)
{
    return &window->entries[sequence % window->capacity];
}

static Job make_job(const Window *window, Stage stage, int64_t first, int count)
{
    Job job = {.stage = stage, .count = count};
    for (int i = 0; i < count; i++)
        job.pictures[i] = window_entry(window, first + i)->picture;
    return job;
}

static Error run(const Window *window, const Job *job)
{
    return window->engine->backend->run(window->engine, job);
}

static Error wait_for(const Window *window, const Entry *entry, Stage stage)
{
    return window->engine->backend->wait(window->engine, entry->picture, stage);
}

/* How many pictures of the same scene precede this one, or follow it, up to a limit. */
static int scene_before(const Window *window, int64_t at, int limit)
{
    int count = 0;
    while (count < limit && !window_entry(window, at - count)->scene_start)
        count++;
    return count;
}

static int scene_after(const Window *window, int64_t at, int limit)
{
    int count = 0;
    while (count < limit && at + count + 1 < window->judged &&
           !window_entry(window, at + count + 1)->scene_start)
        count++;
    return count;
}

static Span span_at(const Window *window, int64_t at)
{
    const int before = scene_before(window, at, TUBE_MAX);
    const int after = scene_after(window, at, TUBE_MAX);
    int length = window->plan->tube_length;
    while (length > before + 1 + after)
        length /= 2;
    return (Span){after + 1 >= length ? length : 0, before == 0, after + 1 == length};
}

static Error read_match(Window *window, int64_t at)
{
    Entry *entry = window_entry(window, at);
    if (at == 0)
        return OK;
    const Error error = wait_for(window, entry, STAGE_MOTION);
    if (error)
        return error;
    const Level *level = &window->plan->pyramid[window->plan->match_level];
    entry->match = match_summarise(entry->picture->matches, level->columns * level->rows);
    entry->match.known = !entry->held;
    return OK;
}

static Error judge(Window *window, int64_t at)
{
    Match matches[2 * CUT_RADIUS + 1] = {0};
    for (int i = -CUT_RADIUS; i <= CUT_RADIUS; i++)
        if (at + i >= 0 && at + i < window->matched)
            matches[i + CUT_RADIUS] = window_entry(window, at + i)->match;
    Entry *entry = window_entry(window, at);
    entry->scene_start = at == 0 || entry->held || match_is_cut(matches);
    return OK;
}

/* Grids move with the frame number, except on stills: a held picture must not shimmer. */
static int64_t turn_of(const Entry *entry, Span span)
{
    return span.length > 1 ? entry->frame : 0;
}

static Grid measure_grid(const Window *window, const Entry *entry, Span span, int plane)
{
    return plan_measure_grid(&window->plan->shapes[plane], span.length / 2,
                             turn_of(entry, span) / MEASURE_PERIOD, window->plan->noise_samples);
}

static Error measure(Window *window, int64_t at)
{
    Entry *entry = window_entry(window, at);
    const Span span = span_at(window, at);
    entry->measured = window->settings->measure && span.length &&
                      (span.first || entry->frame / MEASURE_PERIOD !=
                                         window_entry(window, at - 1)->frame / MEASURE_PERIOD);
    if (!entry->measured)
        return OK;
    Job job = make_job(window, STAGE_MEASURE, at, span.length);
    for (int p = 0; p < window->plan->planes; p++)
        job.grids[p] = measure_grid(window, entry, span, p);
    return run(window, &job);
}

typedef struct Measured {
    const Window *window;
    Entry *entry;
    Span span;
} Measured;

static void summarise_plane(void *context, int plane)
{
    const Measured *measured = context;
    const Window *window = measured->window;
    Entry *entry = measured->entry;
    const Grid grid = measure_grid(window, entry, measured->span, plane);
    const NoiseSurvey survey = {
        entry->picture->samples[plane],    grid.columns, grid.rows, measured->span.length,
        window->plan->shapes[plane].depth,
    };
    if (window->plan->filtered[plane])
        noise_summarise(&entry->noise[plane], &window->scratch[plane], &survey);
}

static Error summarise(Window *window, int64_t at)
{
    Entry *entry = window_entry(window, at);
    if (!entry->measured)
        return OK;
    const Error error = wait_for(window, entry, STAGE_MEASURE);
    if (!error)
        pool_run(window->pool, window->plan->planes, summarise_plane,
                 &(Measured){window, entry, span_at(window, at)});
    return error;
}

/* Nearer measurements count for more, so that the figures glide and do not pump. */
static void pooled_noise(NoiseModel *model, const Window *window, int64_t at, Span span, int plane)
{
    NoiseSummary pool = {0};
    const int after = scene_after(window, at, NOISE_RADIUS);
    for (int i = -scene_before(window, at, NOISE_RADIUS); i <= after; i++) {
        const Entry *entry = window_entry(window, at + i);
        if (entry->measured)
            noise_pool(&pool, &entry->noise[plane], (float)(NOISE_RADIUS + 1 - abs(i)));
    }
    noise_model(model, &pool, span.length);
}

static void prepare_noise(Window *window, int64_t at, Span span)
{
    const Settings *settings = window->settings;
    for (int p = 0; p < window->plan->planes; p++) {
        if (!window->plan->filtered[p])
            continue;
        NoiseModel model;
        if (settings->measure)
            pooled_noise(&model, window, at, span, p);
        else
            noise_white(&model, settings->sigma);
        noise_table(&window->tables[p], &model, settings->strength[p], settings->shapes[p].depth);
        window->sigma[p] = model.sigma;
    }
}

/*
 * Every picture anchors one span: the one it is the middle of, or at the ends of a scene the
 * nearest. Short tubes make up for their length with more grids.
 */
static Error filter_span(Window *window, int64_t at, Span span)
{
    const int grids = window->plan->tube_length / span.length;
    const int last_anchor = span.last ? span.length - 1 : span.length / 2;
    Job job = make_job(window, STAGE_FILTER, at, span.length);
    job.noise = window->tables;
    prepare_noise(window, at, span);

    for (int anchor = span.first ? 0 : span.length / 2; anchor <= last_anchor; anchor++) {
        const int64_t turn = turn_of(window_entry(window, at + anchor), span) % BLOCK_AREA;
        for (int i = 0; i < grids; i++) {
            for (int p = 0; p < window->plan->planes; p++)
                job.grids[p] = plan_filter_grid(&window->plan->shapes[p], anchor, turn * grids + i);
            const Error error = run(window, &job);
            if (error)
                return error;
        }
    }
    return OK;
}

/* No later span reaches back to the picture that this one starts at. */
static Error resolve(Window *window, int64_t at)
{
    const Span span = span_at(window, at);
    const Error error = span.length ? filter_span(window, at, span) : OK;
    if (error)
        return error;
    memcpy(window_entry(window, at)->sigma, window->sigma, sizeof(window->sigma));
    const Job job = make_job(window, STAGE_RESOLVE, at, 1);
    return run(window, &job);
}

static bool may_step(const Window *window, int64_t at, int64_t leader, int distance)
{
    return at + distance < leader || (window->complete && leader == window->added && at < leader);
}

/* One step of each kind in turn, so that no result is overwritten before it has been read. */
static Error advance(Window *window)
{
    const int lag = window->engine->backend->lag;
    const struct {
        Error (*step)(Window *window, int64_t at);
        int64_t *count;
        int distance;
    } steps[] = {
        {read_match, &window->matched, lag},        {judge, &window->judged, CUT_RADIUS},
        {measure, &window->measured, TUBE_MAX},     {summarise, &window->summarised, lag},
        {resolve, &window->resolved, NOISE_RADIUS},
    };
    int64_t leader = window->added;
    for (int i = 0; i < COUNT_OF(steps); leader = *steps[i++].count) {
        if (!may_step(window, *steps[i].count, leader, steps[i].distance))
            continue;
        const Error error = steps[i].step(window, *steps[i].count);
        if (error)
            return error;
        ++*steps[i].count;
    }
    return OK;
}

Error window_add(Window *window, Picture *picture, int64_t frame, bool held)
{
    const int64_t at = picture->sequence = window->added++;
    *window_entry(window, at) = (Entry){.picture = picture, .frame = frame, .held = held};

    Job job = make_job(window, STAGE_INGEST, at, 1);
    Error error = run(window, &job);
    if (!error && at > 0) {
        job = make_job(window, STAGE_MOTION, at - 1, 2);
        error = run(window, &job);
    }
    return error ? error : advance(window);
}

Error window_drain(Window *window)
{
    window->complete = true;
    return advance(window);
}

bool window_ready(const Window *window, int64_t sequence)
{
    return may_step(window, sequence, window->resolved, window->engine->backend->lag);
}
