#include "src/denoise/stream/restorer.h"

#include <stdlib.h>
#include <string.h>

#include "src/denoise/plan/planner.h"
#include "src/denoise/repair/flicker.h"
#include "src/denoise/repair/hot_pixels.h"
#include "src/denoise/stream/cuts.h"

/* A picture's suspects need the cuts among its witnesses, and its dust their suspects. */
enum {
    SUSPECT_DELAY = CUT_RADIUS + WITNESS_RADIUS,
    DUST_DELAY = SUSPECT_DELAY + WITNESS_RADIUS,
    DELAY = SUSPECT_DELAY + FLICKER_RADIUS,
    ORIGINALS = DUST_DELAY + WITNESS_RADIUS + 1,
    RECORDS = DELAY + FLICKER_RADIUS + 1,
};

/* What is kept of a picture for longer than its samples. */
typedef struct Record {
    const Surface *planes; /* the caller's */
    Match match;
    bool scene_start;
    ExposureChange exposure;
    Point *points;
    int specks;
} Record;

struct Restorer {
    const Settings *settings;
    Pool *pool;
    Plan plan;
    Engine *engine;
    Region region;
    void *scratch;
    Duster duster;
    Witness originals[ORIGINALS]; /* rings, as the engine's pictures are */
    Record records[RECORDS];
    int64_t added, judged, searched, dusted, finished;
};

/* The engine's pictures, when they are not to be witnesses, only have to last for their motion. */
static int originals_for(const Settings *settings)
{
    return settings->dust > 0 ? ORIGINALS : LIFETIME_PAIR;
}

static Witness *original_at(Restorer *restorer, int64_t at)
{
    return &restorer->originals[at % restorer->plan.pictures];
}

static Picture *picture_at(const Restorer *restorer, int64_t at)
{
    return restorer->engine->backend->picture(restorer->engine,
                                              (int)(at % restorer->plan.pictures));
}

static Record *record_at(Restorer *restorer, int64_t at)
{
    return &restorer->records[at % RECORDS];
}

int restorer_reach(const Settings *settings)
{
    return settings->dust > 0 || settings->deflicker > 0 ? DELAY + 1 : 0;
}

static void carve(Restorer *restorer)
{
    Region *region = &restorer->region;
    const Level *level = restorer->plan.pyramid;
    const size_t cells = (size_t)level->columns * level->rows;
    restorer->scratch = region_take(region, exposure_scratch_size());
    for (int i = 0; i < restorer->plan.pictures; i++) {
        Witness *original = &restorer->originals[i];
        original->planes = picture_at(restorer, i)->planes;
        original->bytes = restorer->plan.shapes->depth > 8 && restorer->settings->dust > 0
                              ? surface_take(region, ELEMENT_U8, level->width, level->height, 0)
                              : *original->planes;
        original->suspects = region_take(region, cells * sizeof(Suspect));
        for (int direction = 0; direction < DIRECTIONS; direction++)
            original->fields[direction] =
                (Field){region_take(region, cells * sizeof(Vector)), level->columns, level->rows};
    }
    for (int i = 0; i < RECORDS; i++)
        restorer->records[i].points = region_take(region, cells * sizeof(Point));
}

Error restorer_open(Restorer **result, Processor *processor, const Settings *settings)
{
    Restorer *restorer = *result = calloc(1, sizeof(*restorer));
    if (!restorer)
        return ERROR_MEMORY;
    restorer->settings = settings;
    restorer->duster =
        (Duster){restorer->plan.shapes, settings->planes, .sensitivity = settings->dust};
    restorer->pool = processor->host->pool;
    plan_build_motion(&restorer->plan, settings, originals_for(settings), processor->backend->api);
    Error error = processor->backend->compile(&restorer->engine, processor, &restorer->plan);
    if (error)
        return error;
    carve(restorer);
    if (!(error = region_commit(&restorer->region)))
        carve(restorer);
    return error;
}

Error restorer_restart(Restorer *restorer)
{
    restorer->added = restorer->judged = restorer->searched = 0;
    restorer->dusted = restorer->finished = 0;
    return restorer->engine->backend->restart(restorer->engine);
}

void restorer_watch(Restorer *restorer, SpeckWatcher *watcher, void *opaque)
{
    restorer->duster.watcher = watcher;
    restorer->duster.opaque = opaque;
}

void restorer_close(Restorer **handle)
{
    Restorer *restorer = *handle;
    if (!restorer)
        return;
    if (restorer->engine)
        restorer->engine->backend->release(restorer->engine);
    region_free(&restorer->region);
    free(restorer);
    *handle = NULL;
}

static void keep_original(Restorer *restorer, int64_t at, const Surface *planes)
{
    Witness *original = original_at(restorer, at);
    original->number = at;
    for (int p = 0; p < restorer->plan.planes; p++)
        for (int y = 0; y < planes[p].height; y++)
            memcpy(surface_at(&original->planes[p], 0, y), surface_at(&planes[p], 0, y),
                   (size_t)planes[p].width * element_size(planes[p].element));
    const int depth = restorer->plan.shapes->depth;
    for (int y = 0; original->bytes.data != original->planes->data && y < planes->height; y++) {
        const uint16_t *row = surface_at(planes, 0, y);
        uint8_t *bytes = surface_at(&original->bytes, 0, y);
        for (int x = 0; x < planes->width; x++)
            bytes[x] = (uint8_t)imin(row[x] >> (depth - 8), UINT8_MAX);
    }
}

static Error compare_with_last(Restorer *restorer, int64_t at)
{
    Engine *engine = restorer->engine;
    const Backend *backend = engine->backend;
    Picture *last = picture_at(restorer, at - 1), *own = picture_at(restorer, at);
    const Field *backward = &original_at(restorer, at)->fields[BACKWARD];
    const Field *forward = &original_at(restorer, at - 1)->fields[FORWARD];
    Error error;
    if ((error = backend->run(engine,
                              &(StageJob){STAGE_MOTION, .count = 2, .pictures = {last, own}})) ||
        (error = backend->wait(engine, own, STAGE_MOTION)) ||
        (error = backend->read_vectors(engine, own, BACKWARD, backward->vectors)) ||
        (error = backend->read_vectors(engine, last, FORWARD, forward->vectors)))
        return error;

    const Plan *plan = &restorer->plan;
    const Level *level = &plan->pyramid[plan->match_level];
    Record *record = record_at(restorer, at);
    record->match = match_summarise(own->matches, level->columns * level->rows);
    exposure_compare(&record->exposure, own->planes, last->planes, backward, plan->shapes,
                     restorer->settings->deflicker > 0 ? plan->planes : 1, restorer->scratch);
    return OK;
}

static void judge(Restorer *restorer, int64_t at)
{
    Match matches[2 * CUT_RADIUS + 1] = {0};
    for (int i = -CUT_RADIUS; i <= CUT_RADIUS; i++)
        if (at + i > 0 && at + i < restorer->added)
            matches[i + CUT_RADIUS] = record_at(restorer, at + i)->match;
    record_at(restorer, at)->scene_start = at == 0 || match_is_cut(matches);
}

/* How many pictures of its scene lie on one side of a picture, up to a limit. */
static int scene_beside(Restorer *restorer, int64_t at, int side, int limit)
{
    int count = 0;
    for (at += side > 0; count < limit && at < restorer->judged; at += side, count++)
        if (record_at(restorer, at)->scene_start)
            break;
    return count;
}

/* A picture between its witnesses. */
typedef struct Hearing {
    Witness witnesses[2 * WITNESS_RADIUS + 1], *own;
    Point *points;
    float sensitivity;
} Hearing;

static void open_hearing(Hearing *out, Restorer *restorer, int64_t at)
{
    *out = (Hearing){.own = out->witnesses + WITNESS_RADIUS,
                     record_at(restorer, at)->points,
                     restorer->settings->dust};
    const int after = scene_beside(restorer, at, 1, WITNESS_RADIUS);
    for (int t = -scene_beside(restorer, at, -1, WITNESS_RADIUS); t <= after; t++) {
        out->own[t] = *original_at(restorer, at + t);
        out->own[t].change = &record_at(restorer, at + t)->exposure.change;
    }
}

static void find_suspects(void *context, int row)
{
    suspects_find_row(((const Hearing *)context)->own, row);
}

static void find_points(void *context, int row)
{
    const Hearing *hearing = context;
    points_find_row(hearing->points, hearing->own, hearing->sensitivity, row);
}

static void search(Restorer *restorer, int64_t at)
{
    Hearing hearing;
    open_hearing(&hearing, restorer, at);
    pool_run(restorer->pool, hearing.own->fields->rows, find_suspects, &hearing);
    suspects_sift(hearing.own, hearing.sensitivity);
    original_at(restorer, at)->usual_unrest = hearing.own->usual_unrest;
    pool_run(restorer->pool, hearing.own->fields->rows, find_points, &hearing);
}

static void remove_dust(Restorer *restorer, int64_t at)
{
    Hearing hearing;
    open_hearing(&hearing, restorer, at);
    Record *record = record_at(restorer, at);
    record->specks = dust_remove(&restorer->duster, record->planes, hearing.own);
}

static void catch_up(Restorer *restorer, bool complete)
{
    while (restorer->judged < restorer->added - (complete ? 0 : CUT_RADIUS))
        judge(restorer, restorer->judged++);
    if (restorer->settings->dust <= 0)
        return;
    while (restorer->searched < restorer->added - (complete ? 0 : SUSPECT_DELAY))
        search(restorer, restorer->searched++);
    while (restorer->dusted < restorer->added - (complete ? 0 : DUST_DELAY))
        remove_dust(restorer, restorer->dusted++);
}

Error restorer_add(Restorer *restorer, const Surface *planes)
{
    const int64_t at = restorer->added++;
    Record *record = record_at(restorer, at);
    *record = (Record){planes, .points = record->points};
    keep_original(restorer, at, planes);
    Picture *picture = picture_at(restorer, at);
    picture->sequence = at;
    Engine *engine = restorer->engine;
    Error error =
        engine->backend->run(engine, &(StageJob){STAGE_INGEST, .count = 1, .pictures = {picture}});
    if (!error && at > 0)
        error = compare_with_last(restorer, at);
    if (!error)
        catch_up(restorer, false);
    return error;
}

/* They stay through cuts. */
static int remove_hot_pixels(Restorer *restorer, int64_t at)
{
    const Point *points[2 * FLICKER_RADIUS + 1];
    int count = 0;
    for (int64_t t = at - FLICKER_RADIUS; t <= at + FLICKER_RADIUS; t++)
        if (t >= 0 && t < restorer->searched)
            points[count++] = record_at(restorer, t)->points;
    return hot_pixels_remove(record_at(restorer, at)->planes, points, count);
}

typedef struct Correction {
    const Surface *planes;
    Exposure exposure;
    int plane, depth;
} Correction;

static void correct_row(void *context, int y)
{
    const Correction *correction = context;
    exposure_remove(&correction->planes[correction->plane], correction->plane, correction->depth,
                    &correction->exposure, y);
}

static float remove_flicker(Restorer *restorer, int64_t at)
{
    const ExposureChange *changes[2 * FLICKER_RADIUS + 1];
    const int before = scene_beside(restorer, at, -1, FLICKER_RADIUS);
    const int count = before + 1 + scene_beside(restorer, at, 1, FLICKER_RADIUS);
    for (int t = 0; t < count; t++)
        changes[t] = &record_at(restorer, at - before + t)->exposure;
    Correction correction = {record_at(restorer, at)->planes,
                             .depth = restorer->plan.shapes->depth};
    const float flicker = flicker_find(&correction.exposure, changes, count, before);
    for (int i = 0; i < EXPOSURE_FIGURES; i++)
        ((float *)&correction.exposure)[i] *= restorer->settings->deflicker;
    for (; correction.plane < restorer->plan.planes; correction.plane++)
        if (exposure_changes(&correction.exposure, correction.plane))
            pool_run(restorer->pool, correction.planes[correction.plane].height, correct_row,
                     &correction);
    return flicker;
}

bool restorer_finish(Restorer *restorer, bool complete, Defects *found)
{
    const int64_t at = restorer->finished;
    if (at >= restorer->added - (complete ? 0 : DELAY))
        return false;
    catch_up(restorer, complete);
    *found = (Defects){.specks = record_at(restorer, at)->specks};
    if (restorer->settings->dust > 0)
        found->hot_pixels = remove_hot_pixels(restorer, at);
    if (restorer->settings->deflicker > 0)
        found->flicker = remove_flicker(restorer, at);
    restorer->finished++;
    return true;
}
