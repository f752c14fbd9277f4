#include "src/denoise/stream/denoiser.h"

#include <assert.h>
#include <string.h>

#include "base/common.h"
#include "src/denoise/plan/planner.h"
#include "src/denoise/stream/coarse.h"
#include "src/denoise/stream/transfer.h"

_Static_assert(SPECKLE_LEAST_FRAMES > MAX_REPEATS,
               "frames ahead cannot start the removal of speckle by themselves");

static Frame *frame_at(const Denoiser *denoiser, int64_t index)
{
    return &denoiser->frames[index % denoiser->capacity];
}

static void carve(Denoiser *denoiser)
{
    Region *region = &denoiser->region;
    const size_t arena_size = arena_cost(sizeof(Content)) + arena_cost(1) + window_arena_cost();
    window_carve(&denoiser->window, region);
    denoiser->stripes = region_take(region, stripes_scratch_size(denoiser->plan.shapes));
    speckle_carve(&denoiser->speckle, region, denoiser->plan.shapes);
    denoiser->spare_pictures = region_take(region, denoiser->plan.pictures * sizeof(Picture *));
    denoiser->frames = region_take(region, denoiser->capacity * sizeof(Frame));
    for (int i = 0; i < denoiser->capacity; i++) {
        void *memory = region_take(region, arena_size);
        if (memory)
            arena_init(&denoiser->frames[i].arena, memory, arena_size);
    }
}

/* Sets up all that changes from frame to frame. */
static Error start(Denoiser *denoiser, int lag)
{
    Engine *engine = denoiser->engine;
    denoiser->label.number = denoiser->settings.first_frame;
    denoiser->capacity = denoiser->plan.pictures * (MAX_REPEATS + 1);
    denoiser->window = (Window){
        .engine = engine,
        .pool = denoiser->pool,
        .plan = &denoiser->plan,
        .settings = &denoiser->settings,
        .lag = lag,
    };
    carve(denoiser);
    const Error error = region_commit(&denoiser->region);
    if (error)
        return error;
    carve(denoiser);
    for (int i = denoiser->plan.pictures - 1; i >= 0; i--)
        denoiser->spare_pictures[denoiser->spare_count++] = engine->backend->picture(engine, i);
    return OK;
}

static void stop(Denoiser *denoiser)
{
    window_close(&denoiser->window);
    for (int64_t i = denoiser->received; i < denoiser->sent; i++)
        arena_reset(&frame_at(denoiser, i)->arena);
    copies_free(&denoiser->spare_copies);
    region_free(&denoiser->region);
}

Error denoiser_open(Denoiser *denoiser, Processor *processor, Pool *pool, const Settings *settings)
{
    const Backend *backend = processor->backend;
    const Schedule schedule = schedule_for(&settings->preset);
    /* The last is the one that is ready. */
    const int window = schedule_latency(&schedule, processor->lag) + 1;
    /* Those in the window or primed for it, in the restorer, and not sorted yet. */
    const int pictures =
        imax(window, schedule_history(&schedule) + 1) + restorer_reach(settings) + MAX_REPEATS + 1;
    *denoiser = (Denoiser){.settings = *settings, .pool = pool};
    plan_build(&denoiser->plan, settings, (PictureCounts){pictures, window}, backend->api);
    Error error = backend->compile(&denoiser->engine, processor, &denoiser->plan);
    if (!error && restorer_reach(settings))
        error = restorer_open(&denoiser->restorer, processor, &denoiser->settings);
    return error ? error : start(denoiser, processor->lag);
}

Error denoiser_restart(Denoiser *denoiser, int64_t first_frame)
{
    Error error;
    if ((error = denoiser->engine->backend->restart(denoiser->engine)) ||
        (denoiser->restorer && (error = restorer_restart(denoiser->restorer))))
        return error;
    stop(denoiser);
    const Denoiser old = *denoiser;
    *denoiser = (Denoiser){old.settings, old.plan, old.pool, old.engine, .restorer = old.restorer};
    denoiser->settings.first_frame = first_frame;
    return start(denoiser, old.window.lag);
}

void denoiser_close(Denoiser *denoiser)
{
    stop(denoiser);
    if (denoiser->engine)
        denoiser->engine->backend->release(denoiser->engine);
    restorer_close(&denoiser->restorer);
    *denoiser = (Denoiser){0};
}

void denoiser_context(const Settings *settings, int *before, int *after)
{
    /* A picture can take MAX_REPEATS + 1 frames. Sorting the outermost frame looks at the run of
     * repeats before it, and each of those at its neighbours. */
    const Schedule schedule = schedule_for(&settings->preset);
    *before = (schedule_history(&schedule) + restorer_reach(settings) + 3) * (MAX_REPEATS + 1) +
              SPECKLE_HISTORY;
    *after = (schedule_latency(&schedule, 0) + restorer_reach(settings) + 1) * (MAX_REPEATS + 1);
}

static void return_picture(void *object)
{
    Content *content = object;
    if (content->source)
        copies_move(&content->owner->spare_copies, &content->source);
    content->owner->spare_pictures[content->owner->spare_count++] = content->picture;
}

static Error borrow_picture(Denoiser *denoiser, Frame *frame)
{
    Content *content = frame->content = arena_alloc(&frame->arena, sizeof(*content));
    assert(content && denoiser->spare_count);
    *content = (Content){denoiser->spare_pictures[--denoiser->spare_count], .owner = denoiser};
    return arena_defer(&frame->arena, return_picture, content);
}

static void take_over(Frame *repeat, Frame *previous)
{
    arena_reset(&repeat->arena);
    const Arena empty = repeat->arena;
    repeat->arena = previous->arena;
    repeat->content = previous->content;
    previous->arena = empty;
}

/* The last frame so far that shows the same content. */
static Frame *keeper_of(const Denoiser *denoiser, int64_t at)
{
    while (!frame_at(denoiser, at)->arena.used)
        at++;
    return frame_at(denoiser, at);
}

static bool is_repeat(const Frame *frame)
{
    return frame->repeats > 0 && frame->repeats <= MAX_REPEATS;
}

/* How much of the sensor's stripes and speckle to take out of luma. */
static float pattern_amount(const Settings *settings, const Frame *frame)
{
    return settings->measure && settings->algorithm != AVD_ALGORITHM_NONE
               ? fmin2(zones_strengths(&frame->label.zones, settings, 0).most, 1)
               : 0;
}

static void gather_changes(Change *out, const Denoiser *denoiser, int64_t first, int count)
{
    for (int64_t at = first; at < first + count; at++)
        *out++ = at >= 0 && at < denoiser->sent ? frame_at(denoiser, at)->change : change_unknown;
}

static void sort_next(Denoiser *denoiser)
{
    const int64_t at = denoiser->sorted++;
    Change changes[2 * MAX_REPEATS + 1];
    gather_changes(changes, denoiser, at - MAX_REPEATS, COUNT_OF(changes));

    Frame *frame = frame_at(denoiser, at);
    frame->repeats = 0;
    if (change_is_repeat(changes))
        frame->repeats = imin(frame_at(denoiser, at - 1)->repeats, MAX_REPEATS) + 1;
    if (is_repeat(frame))
        take_over(frame, frame_at(denoiser, at - 1));
    else
        speckle_remove(&denoiser->speckle, frame->content->picture->planes,
                       pattern_amount(&denoiser->settings, frame), denoiser->pool);
}

bool denoiser_ready(const Denoiser *denoiser)
{
    return denoiser->received < denoiser->admitted &&
           window_ready(&denoiser->window,
                        frame_at(denoiser, denoiser->received)->content->picture->sequence);
}

unsigned denoiser_next_tag(const Denoiser *denoiser)
{
    return frame_at(denoiser, denoiser->received)->label.tag;
}

static Error wait_for_oldest(const Denoiser *denoiser)
{
    Picture *picture = frame_at(denoiser, denoiser->received)->content->picture;
    return denoiser->engine->backend->wait(denoiser->engine, picture, STAGE_RESOLVE);
}

static void drop_oldest(Denoiser *denoiser)
{
    arena_reset(&frame_at(denoiser, denoiser->received++)->arena);
}

static Error drop_primed_results(Denoiser *denoiser)
{
    while (denoiser->received < denoiser->primed && denoiser_ready(denoiser)) {
        const Error error = wait_for_oldest(denoiser);
        if (error)
            return error;
        drop_oldest(denoiser);
    }
    return OK;
}

static Error keep_source(Denoiser *denoiser, Content *content)
{
    if (!copies_spare(&denoiser->spare_copies, &denoiser->settings))
        return ERROR_MEMORY;
    copies_move(&content->source, &denoiser->spare_copies);
    avd_planes planes = {0};
    for (int p = 0; p < denoiser->settings.planes; p++) {
        planes.data[p] = content->picture->planes[p].data;
        planes.stride[p] = content->picture->planes[p].stride;
    }
    copy_in(content->source, &planes, &denoiser->settings);
    return OK;
}

static Error admit(Denoiser *denoiser, int64_t at)
{
    const Frame *frame = frame_at(denoiser, at);
    Content *content = frame->content;
    if (zones_need_source(&frame->label.zones, &denoiser->settings) &&
        keep_source(denoiser, content))
        return ERROR_MEMORY;
    return window_add(&denoiser->window, &keeper_of(denoiser, at)->arena, content->picture,
                      frame->label.number, frame->repeats > 0, frame->label.zones,
                      &content->findings);
}

/* Admits one picture at most, with the repeats around it. */
static Error admit_next(Denoiser *denoiser, bool complete)
{
    Error error = OK;
    for (bool taken = false; !error && denoiser->admitted < denoiser->examined;) {
        Frame *frame = frame_at(denoiser, denoiser->admitted);
        const bool distinct = !is_repeat(frame);
        if (distinct &&
            (taken || (denoiser->restorer &&
                       !restorer_finish(denoiser->restorer, complete, &frame->content->defects))))
            break;
        taken |= distinct;
        const int64_t at = denoiser->admitted++;
        if (!distinct || !(error = admit(denoiser, at)))
            error = drop_primed_results(denoiser);
    }
    return error;
}

static Error admit_sorted(Denoiser *denoiser)
{
    Error error = OK;
    while (!error && denoiser->examined < denoiser->sorted) {
        const Frame *frame = frame_at(denoiser, denoiser->examined++);
        if (denoiser->restorer && !is_repeat(frame))
            error = restorer_add(denoiser->restorer, frame->content->picture->planes);
        if (!error)
            error = admit_next(denoiser, false);
    }
    return error;
}

static Error take_in(Denoiser *denoiser, const avd_planes *planes)
{
    const int64_t at = denoiser->sent++;
    Frame *frame = frame_at(denoiser, at);
    frame->label = denoiser->label;
    denoiser->label.number++;
    const Error error = borrow_picture(denoiser, frame);
    if (error)
        return error;

    Picture *picture = frame->content->picture;
    transfer_in(picture, planes, &denoiser->settings, denoiser->pool);
    bars_find(frame->content->bars, picture->planes, denoiser->plan.frame_planes, denoiser->pool);
    const float amount = pattern_amount(&denoiser->settings, frame);
    if (amount > 0) {
        const Surface inside = bars_inside(picture->planes, frame->content->bars);
        stripes_remove(&inside, denoiser->plan.shapes->depth, amount, denoiser->stripes,
                       denoiser->pool);
    }
    if (pattern_amount(&denoiser->settings, &(Frame){0}) > 0) /* even in a zone that takes none */
        denoiser->looks_ahead |=
            speckle_learn(&denoiser->speckle, picture->planes, frame->label.number, denoiser->pool);
    /* A frame with other zones needs a result of its own. */
    frame->change = at && frame_at(denoiser, at - 1)->label.zones.list == frame->label.zones.list
                        ? change_between(frame_at(denoiser, at - 1)->content->picture, picture,
                                         &denoiser->plan, denoiser->pool)
                        : change_unknown;
    Change so_far[MAX_REPEATS + 1];
    gather_changes(so_far, denoiser, at - MAX_REPEATS, COUNT_OF(so_far));
    denoiser->looks_ahead |= change_may_be_lossy_repeat(so_far);
    if (!denoiser->looks_ahead || denoiser->sorted + MAX_REPEATS < denoiser->sent)
        sort_next(denoiser);
    return OK;
}

/* Only the last pictures matter, and the first frame sent may yet repeat the very last. */
Error denoiser_prime(Denoiser *denoiser, const avd_planes *planes)
{
    denoiser->primed++;
    const Error error = take_in(denoiser, planes);
    const int before =
        schedule_history(&denoiser->window.schedule) + restorer_reach(&denoiser->settings);
    int pictures = 0;
    int64_t oldest = denoiser->sorted;
    while (oldest > denoiser->received && pictures <= before)
        pictures += !is_repeat(frame_at(denoiser, --oldest));
    while (denoiser->received < oldest)
        drop_oldest(denoiser);
    denoiser->examined = denoiser->admitted = denoiser->received;
    return error;
}

Error denoiser_send(Denoiser *denoiser, const avd_planes *planes)
{
    const Error error = take_in(denoiser, planes);
    return error ? error : admit_sorted(denoiser);
}

Error denoiser_drain(Denoiser *denoiser)
{
    Error error = OK;
    while (!error && denoiser->received < denoiser->sent && !denoiser_ready(denoiser)) {
        if (denoiser->examined < denoiser->sorted)
            error = admit_sorted(denoiser);
        else if (denoiser->sorted < denoiser->sent)
            sort_next(denoiser);
        else if (denoiser->admitted < denoiser->examined)
            error = admit_next(denoiser, true);
        else if (!(error = window_drain(&denoiser->window)))
            error = drop_primed_results(denoiser);
    }
    return error;
}

static void finish_content(const Denoiser *denoiser, const Frame *frame)
{
    Content *content = frame->content;
    Surface *planes = content->picture->planes;
    if (content->finished)
        return;
    if (content->findings->coarse_share > 0)
        coarse_merge(planes, &planes[denoiser->plan.frame_planes], denoiser->plan.shapes->depth,
                     content->findings->coarse_share, denoiser->pool);
    if (content->source)
        zones_give_back(planes, &content->source->planes, &frame->label.zones, &denoiser->settings,
                        denoiser->pool);
    content->finished = true;
}

Error denoiser_receive(Denoiser *denoiser, const avd_planes *planes, avd_frame_info *info)
{
    Frame *frame = frame_at(denoiser, denoiser->received);
    Picture *picture = frame->content->picture;
    const Error error = wait_for_oldest(denoiser);
    if (error)
        return error;
    const Findings *findings = frame->content->findings;
    finish_content(denoiser, frame);
    transfer_out(picture, frame->content->bars, planes, &denoiser->settings, denoiser->pool);

    info->number = frame->label.number;
    info->flags = is_repeat(frame)        ? AVD_FRAME_REPEAT
                  : findings->follows_cut ? AVD_FRAME_SCENE_START
                                          : 0;
    memcpy(info->noise, findings->noise, sizeof(info->noise));
    memcpy(info->spectra, findings->spectra, sizeof(info->spectra));
    memcpy(info->luma_map, findings->luma_map, sizeof(info->luma_map));
    info->specks = frame->content->defects.specks;
    info->hot_pixels = frame->content->defects.hot_pixels;
    info->flicker = frame->content->defects.flicker;
    drop_oldest(denoiser);
    return OK;
}
