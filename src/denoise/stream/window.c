#include "src/denoise/stream/window.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/noise/nlmeans_weights.h"
#include "src/denoise/noise/trained_gain.h"
#include "src/denoise/plan/planner.h"
#include "src/denoise/stream/camera.h"
#include "src/denoise/stream/coarse.h"

/* Noise is measured once in this many frames, and at the start of every scene. */
#define MEASURE_PERIOD 4
/* Few are measured in the coarse plane, since most video has no use for it. */
#define COARSE_TUBES 200
/* The oldest entry that a step reads lies this far before the picture it is at. */
#define LOOK_BACK imax(NOISE_BEHIND, TUBE_MAX)

/* The pictures that tubes starting at one picture run through. */
typedef struct Span {
    int length;       /* 0 if the scene ends too soon after that picture */
    bool first, last; /* of its scene */
} Span;

void window_carve(Window *window, Region *region)
{
    window->schedule = schedule_for(&window->settings->preset);
    window->capacity = imax(schedule_latency(&window->schedule, window->lag) + LOOK_BACK + 2,
                            window->plan->window + 1);
    window->entries = region_take(region, window->capacity * sizeof(Entry));
    for (int p = 0; p < window->plan->planes; p++)
        window->scratch[p] = region_take(region, survey_scratch_size());
}

static Entry *window_entry(const Window *window, int64_t sequence)
{
    return &window->entries[sequence % window->capacity];
}

static StageJob make_job(const Window *window, Stage stage, int64_t first, int count)
{
    StageJob job = {.stage = stage, .count = count};
    for (int i = 0; i < count; i++)
        job.pictures[i] = window_entry(window, first + i)->picture;
    return job;
}

static Error run(const Window *window, const StageJob *job)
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
    while (count < limit && at + count + 1 < window->done[STEP_JUDGE] &&
           !window_entry(window, at + count + 1)->scene_start)
        count++;
    return count;
}

static Span span_at(const Window *window, int64_t at, int length)
{
    const int before = scene_before(window, at, length), after = scene_after(window, at, length);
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
    entry->match.roughness =
        roughness_of(window_entry(window, at - 1)->picture->planes, entry->picture->planes,
                     window->plan->shapes[0].depth, window->pool);
    return OK;
}

static Error judge(Window *window, int64_t at)
{
    Match matches[2 * CUT_RADIUS + 1] = {0};
    for (int i = -CUT_RADIUS; i <= CUT_RADIUS; i++)
        if (at + i >= 0 && at + i < window->done[STEP_MATCH])
            matches[i + CUT_RADIUS] = window_entry(window, at + i)->match;
    Entry *entry = window_entry(window, at);
    entry->scene_start = at == 0 || entry->held || match_is_cut(matches);
    entry->findings->follows_cut = entry->scene_start && !entry->held;
    return OK;
}

/* Whether a picture is the first of a period, which goes by frame numbers, or of its scene. */
static bool leads(const Window *window, int64_t at, int period)
{
    const Entry *entry = window_entry(window, at);
    return entry->scene_start ||
           entry->frame / period != window_entry(window, at - 1)->frame / period;
}

/* Grids move with the frame number, except on stills: a held picture must not shimmer. */
static int64_t turn_of(const Entry *entry, Span span)
{
    return span.length > 1 ? entry->frame : 0;
}

static Grid measure_grid(const Plan *plan, int plane, int anchor)
{
    return plan_measure_grid(&plan->shapes[plane], anchor,
                             plane < plan->frame_planes ? MAP_CELLS : COARSE_TUBES);
}

static Error measure(Window *window, int64_t at)
{
    Entry *entry = window_entry(window, at);
    const Span span = span_at(window, at, MEASURE_LENGTH);
    entry->measured = window->settings->measure && span.length && leads(window, at, MEASURE_PERIOD);
    if (!entry->measured)
        return OK;
    /* This replaces the samples of an earlier measurement. */
    entry->picture->sample_slot = (int)(window->measurements++ % (window->lag + 1));
    pool_wait(window->pool, &window->surveys[entry->picture->sample_slot], 1);
    StageJob job = make_job(window, STAGE_MEASURE, at, span.length);
    for (int p = 0; p < window->plan->planes; p++)
        job.grids[p][0] = measure_grid(window->plan, p, span.length / 2);
    return run(window, &job);
}

static void summarise_plane(void *context, int plane)
{
    Entry *entry = context;
    if (entry->surveys[plane].samples)
        noise_survey(&entry->noise[plane], entry->scratch[plane], &entry->surveys[plane]);
}

/* The surveys take turns at the scratch memory, beside all other work. */
static Error summarise(Window *window, int64_t at)
{
    const Plan *plan = window->plan;
    Entry *entry = window_entry(window, at);
    const Error error = entry->measured ? wait_for(window, entry, STAGE_MEASURE) : OK;
    if (error || !entry->measured)
        return error;
    for (int p = 0; p < plan->planes; p++) {
        const Grid grid = measure_grid(plan, p, 0);
        entry->surveys[p] = (NoiseSurvey){
            plan->filtered[p] ? entry->picture->samples[p] : NULL,
            grid,
            grid.columns,
            span_at(window, at, MEASURE_LENGTH).length,
            plan->shapes[p].depth,
            .chroma = p > 0 && p < plan->frame_planes,
        };
    }
    entry->scratch = window->scratch;
    const Batch batch = {summarise_plane, entry, plan->planes, window->surveys,
                         COUNT_OF(window->surveys)};
    entry->surveyed = window->surveys[entry->picture->sample_slot] =
        pool_submit(window->pool, &batch);
    return OK;
}

/* Nearer measurements count for more, so that the figures glide and do not pump. */
static void pooled_noise(NoiseModel *model, const Window *window, int64_t at, int plane)
{
    const NoiseModel *models[NOISE_BEHIND + 1 + NOISE_AHEAD];
    float weights[NOISE_BEHIND + 1 + NOISE_AHEAD];
    int count = 0;
    const int after = scene_after(window, at, NOISE_AHEAD);
    for (int i = -scene_before(window, at, NOISE_BEHIND); i <= after; i++) {
        const Entry *entry = window_entry(window, at + i);
        if (entry->measured)
            pool_wait(window->pool, &entry->surveyed, 1);
        models[count] = &entry->noise[plane];
        weights[count] = 1 - (float)abs(i) / (i < 0 ? NOISE_BEHIND + 1 : NOISE_AHEAD + 1);
        count += entry->measured;
    }
    noise_pool(model, models, weights, count);
}

static void match_exposures(NoiseTable *table, const Window *window, int64_t at, int length)
{
    float exposures[TUBE_MAX] = {1};
    for (int t = 1; t < length; t++)
        exposures[t] = exposures[t - 1] * window_entry(window, at + t)->match.brightening;
    noise_table_flicker(table, exposures, length);
}

static void prepare_noise(Window *window, int round, int64_t at, int length, const Zones *zones)
{
    const Settings *settings = window->settings;
    RoundNoise *noise = &window->noise[round];
    for (int p = 0; p < (round ? window->plan->frame_planes : window->plan->planes); p++) {
        if (!window->plan->filtered[p])
            continue;
        NoiseModel *model = &noise->models[p];
        if (settings->measure)
            pooled_noise(model, window, at, p);
        else if (settings->has_profile)
            noise_from_profile(model, &settings->profile, p);
        else
            noise_white(model, settings->sigma, p > 0);
        /* A strength below 1 is applied when the noise is subtracted. Lowering the level here would
         * make the gain take all the noise for picture. */
        const Strengths strengths = zones_strengths(zones, settings, p);
        const float strength = fmax2(strengths.most, 1);
        if (fmax2(strengths.least, 1) < strength)
            zones_shape_noise(model, zones, settings, &window->plan->shapes[p], p);
        const Recipe *recipe = round_recipe(&window->plan->rounds[round], p);
        noise_table(&noise->tubes[p], model, length, strength);
        gain_fit(&noise->tubes[p], &trained_gains[recipe->model], model, length);
        if (!model->chroma)
            match_exposures(&noise->tubes[p], window, at, length);
        noise_table(&noise->stills[p], model, 1, strength);
        gain_fit(&noise->stills[p], &trained_gains[plain_recipe.model], model, 1);
    }
}

static bool wants_coarse(const Window *window, int round, Span span)
{
    const int plane = window->plan->rounds[round].coarse_plane;
    return plane && span.length > 1 && coarse_is_near(&window->noise[round].models[plane]);
}

/* Filters the span around every picture that leads: at the ends of a scene, the nearest span. */
static Error filter_span(Window *window, int round, int64_t at, Span span)
{
    const Plan *plan = window->plan;
    const Stride stride = plan_stride(&plan->rounds[round], span.length);
    StageJob job = make_job(window, STAGE_FILTER, at, span.length);
    job.round = round;
    job.noise = window->noise[round].tubes;
    const int64_t frames =
        window_entry(window, at + span.length - 1)->frame - window_entry(window, at)->frame;
    job.crowding = iclip(ceil_div((int)frames, imax(span.length - 1, 1)), 1, stride.hop);

    bool prepared = false;
    const int last_lead = span.last ? span.length - 1 : stride.lead;
    for (int lead = span.first ? 0 : stride.lead; lead <= last_lead; lead++) {
        if (!leads(window, at + lead, stride.hop))
            continue;
        if (!prepared) {
            prepare_noise(window, round, at, span.length,
                          &window_entry(window, at + span.length / 2)->zones);
            job.skips_coarse = !wants_coarse(window, round, span);
            for (int t = 0; t < span.length; t++)
                window_entry(window, at + t)->findings->coarse_filtered |= !job.skips_coarse;
        }
        prepared = true;
        const int64_t turn =
            turn_of(window_entry(window, at + lead), span) / stride.hop % BLOCK_AREA;
        for (int visit = 0; visit < stride.visits; visit++) {
            for (int p = 0; p < plan->planes; p++)
                plan_filter_grids(job.grids[p], round_recipe(&plan->rounds[round], p)->grids,
                                  &plan->shapes[p], stride, lead, turn * stride.visits + visit);
            const Error error = run(window, &job);
            if (error)
                return error;
        }
    }
    return OK;
}

/* No later span of the round reaches back to the picture that this one starts at. */
static Error filter_with_tubes(Window *window, int round, int64_t at)
{
    const Span span = span_at(window, at, window->plan->rounds[round].length);
    return span.length ? filter_span(window, round, at, span) : OK;
}

static void set_amounts(StageJob *job, const Window *window, int64_t at)
{
    for (int p = 0; p < window->plan->planes; p++) {
        const float most =
            zones_strengths(&window_entry(window, at)->zones, window->settings, p).most;
        job->amounts[p] = (int)(fmin2(most, 1) * AMOUNT_ALL + 0.5f);
    }
}

static Error filter_with_nlmeans(Window *window, int64_t at)
{
    /* The last pictures of a scene start no span, and have the noise of the last that does. */
    int64_t start = at;
    while (!span_at(window, start, MEASURE_LENGTH).length)
        start--;
    prepare_noise(window, 0, start, span_at(window, start, MEASURE_LENGTH).length,
                  &window_entry(window, at)->zones);

    const Nlmeans *nlmeans = &window->plan->nlmeans;
    const int before = scene_before(window, at, nlmeans->temporal_radius);
    const int after = scene_after(window, at, nlmeans->temporal_radius);
    StageJob job = make_job(window, STAGE_FILTER, at - before, before + 1 + after);
    job.anchor = before;
    set_amounts(&job, window, at);
    job.noise = window->noise[0].stills;
    for (int p = 0; p < window->plan->planes; p++)
        job.nlmeans_weights[p] =
            nlmeans_weights_for(nlmeans, p, job.count, &window->noise[0].models[p]);
    return run(window, &job);
}

static void note_noise(Findings *findings, const Plan *plan, const NoiseModel *models)
{
    if (findings->coarse_filtered)
        findings->coarse_share = coarse_share(&models[plan->frame_planes]);
    for (int p = 0; p < plan->frame_planes; p++) {
        noise_describe(&findings->noise[p], &models[p]);
        memcpy(findings->spectra[p], models[p].variance, sizeof(findings->spectra[p]));
    }
    memcpy(findings->luma_map, models->by_place, sizeof(findings->luma_map));
}

static Error resolve(Window *window, int round, int64_t at)
{
    const Error error = window->plan->nlmeans.used ? filter_with_nlmeans(window, at)
                                                   : filter_with_tubes(window, round, at);
    if (error)
        return error;
    Findings *findings = window_entry(window, at)->findings;
    if (round == 0)
        note_noise(findings, window->plan, window->noise[0].models);
    StageJob job = make_job(window, STAGE_RESOLVE, at, 1);
    set_amounts(&job, window, at);
    job.skips_coarse = !findings->coarse_filtered;
    job.round = round;
    job.noise = window->noise[round].stills;
    return run(window, &job);
}

/* Whether the step before this one is far enough ahead of the picture. */
static bool may_step(const Window *window, int step, int64_t at)
{
    const int64_t leader = step ? window->done[step - 1] : window->added;
    return at + step_delay(&window->schedule.steps[step], window->lag) < leader ||
           (window->complete && leader == window->added && at < leader);
}

/* Each step once in turn, so that no result is overwritten before it has been read. */
static Error advance(Window *window)
{
    static Error (*const actions[STEP_ROUND])(Window *, int64_t) = {read_match, judge, measure,
                                                                    summarise};
    Error error = OK;
    for (int i = 0; !error && window->schedule.steps[i].kind != STEP_DELIVER; i++) {
        const Step *step = &window->schedule.steps[i];
        const int64_t at = window->done[i];
        if (!may_step(window, i, at))
            continue;
        error = step->kind == STEP_ROUND ? resolve(window, step->round, at)
                                         : actions[step->kind](window, at);
        window->done[i]++;
    }
    return error;
}

static void leave(void *object)
{
    Entry *entry = object;
    entry->picture = NULL;
    entry->findings = NULL;
}

Error window_add(Window *window, Arena *arena, Picture *picture, int64_t frame, bool held,
                 Zones zones, const Findings **findings)
{
    const int64_t at = picture->sequence = window->added++;
    assert(at < window->plan->window || !window_entry(window, at - window->plan->window)->picture);
    Entry *entry = window_entry(window, at);
    *entry =
        (Entry){picture, arena_alloc(arena, sizeof(Findings)), frame, .held = held, .zones = zones};
    *findings = entry->findings;

    if (window->plan->rounds->coarse_plane)
        coarse_make(&picture->planes[window->plan->frame_planes], picture->planes, window->pool);
    StageJob job = make_job(window, STAGE_INGEST, at, 1);
    Error error = arena_defer(arena, leave, entry);
    if (!error)
        error = run(window, &job);
    if (!error && at > 0) {
        job = make_job(window, STAGE_MOTION, at - 1, 2);
        job.camera = camera_motion(job.pictures[0]->planes, picture->planes,
                                   window->plan->shapes[0].depth, window->pool);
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
    return may_step(window, window->schedule.count - 1, sequence);
}

void window_close(Window *window)
{
    if (window->measurements)
        pool_wait(window->pool, window->surveys, COUNT_OF(window->surveys));
}
