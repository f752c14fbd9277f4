/* Finds out which parts are still to be made, and has them made. */
#include <inttypes.h>
#include <string.h>

#include "src/media/part_check.h"
#include "src/media/pipeline.h"

static int identify(PartIdentity *identity, const MediaJob *job)
{
    int ret = part_identity_of_input(identity, job);
    if (ret >= 0 && !(identity->settings = av_strdup(job->parts->settings)))
        ret = AVERROR(ENOMEM);
    return ret < 0 ? report_failure(job->input.name, "cannot start", ret) : 0;
}

static MediaResult make_unless_there(const MediaJob *job, const PartOrder *order, MediaScene *whole)
{
    CheckedPart part;
    const int state = part_check(&part, job->parts, (int)order->place.index, &order->identity,
                                 "; use -y to replace it");
    part_facts_free(&part.facts);
    if (state < 0)
        return MEDIA_FAILED;
    if (state == PART_IS_SOUND) {
        report(MEDIA_NOTICE, part.name, "skipped, since it is complete");
        return MEDIA_SKIPPED;
    }
    if (state == PART_IS_DAMAGED)
        report(MEDIA_NOTICE, part.name, "this part is damaged; making it again");
    return pipeline_run(job, order, whole);
}

MediaResult media_make_part(const MediaJob *job, int index, bool replace, MediaScene *whole)
{
    PartOrder order = {.place = {.index = index, .count = job->parts->count}};
    const MediaResult result = identify(&order.identity, job) < 0 ? MEDIA_FAILED
                               : replace                          ? pipeline_run(job, &order, whole)
                                         : make_unless_there(job, &order, whole);
    part_identity_free(&order.identity);
    return result;
}

/* Returns the state of the part that lies `ahead` of the order's, and its place if it is sound. */
static int find_place(PartPlace *place, const MediaJob *job, const PartOrder *order, int ahead)
{
    CheckedPart part;
    const int state = part_check(&part, job->parts, (int)order->place.index + ahead,
                                 &order->identity, "; to start afresh, remove its folder");
    *place = part.facts.place;
    part_facts_free(&part.facts);
    if (state == PART_IS_DAMAGED && !ahead)
        report(MEDIA_NOTICE, part.name, "this part is damaged; making it again");
    return state;
}

/* Makes the order's part up to the next one, or else all the rest. Sets the order's end. */
static MediaResult fill_gap(const MediaJob *job, PartOrder *order, MediaScene *whole)
{
    PartPlace next;
    const int state = find_place(&next, job, order, 1);
    if (state < 0)
        return MEDIA_FAILED;
    const bool follows = state == PART_IS_SOUND && next.from > order->place.from;
    order->place.until = follows ? next.from : INT64_MAX;
    if (order->place.index > 1)
        report(MEDIA_NOTICE, job->input.name, "continuing with part %" PRId64, order->place.index);
    return pipeline_run(job, order, whole);
}

static MediaResult make_missing(const MediaJob *job, PartOrder *order, MediaScene *whole)
{
    MediaResult result = MEDIA_SKIPPED;
    for (PartPlace *place = &order->place; result != MEDIA_FAILED && place->until < INT64_MAX;) {
        *place = (PartPlace){.index = place->index + 1, .from = place->until};
        PartPlace found;
        const int state = find_place(&found, job, order, 0);
        if (state == PART_IS_SOUND && found.from == place->from)
            place->until = found.until;
        else
            result = state < 0 ? MEDIA_FAILED : fill_gap(job, order, whole);
    }
    return result;
}

MediaResult media_make_missing_parts(const MediaJob *job, MediaScene *whole)
{
    PartOrder order = {.place.until = INT64_MIN};
    const MediaResult result =
        identify(&order.identity, job) < 0 ? MEDIA_FAILED : make_missing(job, &order, whole);
    part_identity_free(&order.identity);
    return result;
}

bool media_has_first_part(const MediaJob *job)
{
    PartIdentity ours = {0};
    CheckedPart part = {0};
    const PartIdentity *found = &part.facts.identity;
    const bool fits = identify(&ours, job) >= 0 &&
                      part_check(&part, job->parts, 1, NULL, "") == PART_IS_SOUND &&
                      !strcmp(found->input, ours.input) && !strcmp(found->settings, ours.settings);
    part_facts_free(&part.facts);
    part_identity_free(&ours);
    return fits;
}
