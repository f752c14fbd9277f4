/* Finds out which parts are still to be made, and has them made. */
#include <inttypes.h>
#include <string.h>

#include "src/media/parts/part_check.h"
#include "src/media/pipeline.h"

typedef struct Work {
    const MediaJob *job;
    PartOrder order;
    Fingerprints prints;
    PartFacts before; /* of the stored part that the order's follows, if any */
} Work;

static int open_work(Work *work, const MediaJob *job)
{
    PartIdentity *identity = &work->order.identity;
    *work = (Work){.job = job};
    int ret = part_identity_of_input(identity, job);
    if (ret >= 0)
        ret = (identity->settings = av_strdup(job->parts->settings))
                  ? fingerprints_open(&work->prints, job)
                  : AVERROR(ENOMEM);
    return ret < 0 ? report_failure(job->input.name, "cannot start", ret) : 0;
}

static void close_work(Work *work)
{
    part_facts_free(&work->before);
    fingerprints_close(&work->prints);
    part_identity_free(&work->order.identity);
}

static int check(Work *work, CheckedPart *part, int64_t index, const char *remedy)
{
    const int state = part_check(part, work->job->parts, (int)index, &work->order.identity,
                                 &work->prints, remedy);
    if (state == PART_IS_DAMAGED && index == work->order.place.index)
        report(MEDIA_NOTICE, part->name, "this part is damaged; making it again");
    return state;
}

static int make_unless_there(Work *work, MediaScene *whole)
{
    CheckedPart part;
    const int state = check(work, &part, work->order.place.index, "; use -y to replace it");
    part_facts_free(&part.facts);
    if (state != PART_IS_SOUND)
        return state < 0 ? MEDIA_FAILED : pipeline_run(work->job, &work->order, whole);
    report(MEDIA_NOTICE, part.name, "skipped, since it is complete");
    return MEDIA_SKIPPED;
}

MediaResult media_make_part(const MediaJob *job, int index, bool replace, MediaScene *whole)
{
    Work work;
    int result = open_work(&work, job) < 0 ? MEDIA_FAILED : MEDIA_COMPLETE;
    work.order.place = (PartPlace){.index = index, .count = job->parts->count};
    if (result != MEDIA_FAILED)
        result = replace ? pipeline_run(job, &work.order, whole) : make_unless_there(&work, whole);
    close_work(&work);
    return (MediaResult)result;
}

#define TO_START_AFRESH "; to start afresh, remove its folder"

/* Makes the order's part up to the next one, or else all the rest. Sets the order's end. */
static int fill_gap(Work *work, MediaScene *whole)
{
    PartOrder *order = &work->order;
    CheckedPart next;
    const int state = check(work, &next, order->place.index + 1, TO_START_AFRESH);
    const bool follows = state == PART_IS_SOUND && next.facts.place.from > order->place.from &&
                         next.facts.version == PART_VERSION;
    order->place.until = follows ? next.facts.place.from : INT64_MAX;
    part_facts_free(&next.facts);
    if (state < 0)
        return MEDIA_FAILED;
    if (order->place.index > 1)
        report(MEDIA_NOTICE, work->job->input.name, "continuing with part %" PRId64,
               order->place.index);
    order->before = work->before.video.parameters ? &work->before : NULL;
    const int result = pipeline_run(work->job, order, whole);
    if (result != PART_UNLIKE)
        return result;

    report(MEDIA_NOTICE, work->job->input.name,
           "the stored parts were encoded otherwise, by another version; making them again");
    order->place = (PartPlace){1, 0, INT64_MIN, INT64_MAX};
    order->before = NULL;
    return pipeline_run(work->job, order, whole);
}

/* Returns whether the order's part is there and follows on, or an error. */
static int pass_stored(Work *work)
{
    PartPlace *place = &work->order.place;
    CheckedPart part;
    const int state = check(work, &part, place->index, TO_START_AFRESH);
    const bool follows =
        state == PART_IS_SOUND && part.facts.place.from == place->from &&
        (!work->before.video.parameters || part_facts_same_video(&work->before, &part.facts));
    if (follows) {
        place->until = part.facts.place.until;
        FFSWAP(PartFacts, work->before, part.facts);
    }
    part_facts_free(&part.facts);
    return state < 0 ? state : follows;
}

MediaResult media_make_missing_parts(const MediaJob *job, MediaScene *whole)
{
    Work work;
    int result = open_work(&work, job) < 0 ? MEDIA_FAILED : MEDIA_SKIPPED;
    PartPlace *place = &work.order.place;
    for (place->until = INT64_MIN; result != MEDIA_FAILED && place->until < INT64_MAX;) {
        *place = (PartPlace){.index = place->index + 1, .from = place->until};
        const int passed = pass_stored(&work);
        if (passed <= 0)
            result = passed < 0 ? MEDIA_FAILED : fill_gap(&work, whole);
    }
    close_work(&work);
    return (MediaResult)result;
}

bool media_has_first_part(const MediaJob *job)
{
    Work work;
    CheckedPart part = {0};
    const bool fits = open_work(&work, job) >= 0 && check(&work, &part, 1, NULL) == PART_IS_SOUND;
    part_facts_free(&part.facts);
    close_work(&work);
    return fits;
}

bool media_has_damaged_part(const MediaJob *job)
{
    bool exists = true, damaged = false;
    for (int index = 1; exists && !damaged; index++)
        damaged = part_is_damaged(job->parts, index, &exists);
    return damaged;
}
