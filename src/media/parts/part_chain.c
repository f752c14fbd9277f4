#include "src/media/parts/part_chain.h"

#include <inttypes.h>
#include <stdio.h>

#include "src/media/parts/part_check.h"

typedef struct Survey {
    const MediaParts *parts;
    PartIdentity input;
    Fingerprints prints;
    int other_revision, place_of_other; /* the first that differs from the first part's */
    int64_t until, next_frame;          /* of the part before */
    bool broken;                        /* a part has been refused */
} Survey;

static int check_fit(const PartChain *chain, const Survey *survey, const CheckedPart *part)
{
    const PartFacts *facts = &part->facts, *first = &chain->first;
    if (first->video.parameters && !part_facts_same_video(first, facts))
        return report_error(part->name,
                            "this part is encoded unlike part %" PRId64
                            "; make both with the same FFmpeg and encoder",
                            first->place.index);
    if (survey->broken)
        return 0;
    if (facts->place.from != survey->until)
        return report_error(part->name, "this part does not start where the one before it ends; "
                                        "make both with the same FFmpeg");
    if (facts->first_frame != survey->next_frame && !chain->damage.text[0] &&
        !facts->damage.text[0])
        report(MEDIA_WARNING, part->name,
               "this part took frame %" PRId64 " for number %" PRId64
               ", so its pictures may differ a little from a single run's",
               survey->next_frame, facts->first_frame);
    return 0;
}

static void append(PartChain *chain, Survey *survey, PartFacts *facts)
{
    survey->until = facts->place.until;
    survey->next_frame = part_facts_next_frame(facts);
    chain->last_version = facts->version;
    if (chain->first.revision && chain->first.revision != facts->revision &&
        !survey->other_revision) {
        survey->other_revision = facts->revision;
        survey->place_of_other = (int)facts->place.index;
    }
    chain->frames += facts->frames;
    chain->delay = FFMAX(chain->delay, facts->delay);
    if (!chain->damage.text[0])
        chain->damage = facts->damage;
    if (!chain->first.video.parameters)
        FFSWAP(PartFacts, chain->first, *facts);
    else if (!chain->first.video.sample)
        FFSWAP(AVPacket *, chain->first.video.sample, facts->video.sample);
}

static int add_part(PartChain *chain, Survey *survey, int index)
{
    const PartFacts *first = &chain->first;
    char remedy[64] = "";
    if (first->video.parameters)
        snprintf(remedy, sizeof(remedy), ", unlike part %" PRId64, first->place.index);

    CheckedPart part;
    int ret = part_check(&part, survey->parts, index,
                         first->video.parameters ? &first->identity : &survey->input,
                         &survey->prints, remedy);
    if (ret == PART_IS_MISSING)
        ret = report_error(part.name, "this part is missing");
    else if (ret == PART_IS_DAMAGED)
        ret = report_error(part.name, "this part is damaged; make it again");
    else if (ret >= 0 && (ret = check_fit(chain, survey, &part)) >= 0)
        append(chain, survey, &part.facts);
    part_facts_free(&part.facts);
    return ret;
}

int part_chain_open(PartChain *chain, const MediaJob *job)
{
    enum {
        MOST_NAMED = 10
    };
    Survey survey = {.parts = job->parts, .until = INT64_MIN};
    int ret = part_identity_of_input(&survey.input, job);
    if (ret < 0 || (ret = fingerprints_open(&survey.prints, job)) < 0)
        return ret;

    const int count = job->parts->count;
    int refused = 0;
    while (count ? chain->count < count && refused < MOST_NAMED
                 : survey.until < INT64_MAX && !refused) {
        refused += add_part(chain, &survey, ++chain->count) < 0;
        survey.broken = refused;
    }
    fingerprints_close(&survey.prints);
    if (!refused && !chain->first.video.sample)
        return report_error(job->input.name, "the parts have no frame");
    if (!refused && survey.other_revision)
        report(MEDIA_WARNING, job->output.name,
               "the parts mix revisions %d and %d of the filter, so the look may change at part %d",
               chain->first.revision, survey.other_revision, survey.place_of_other);
    return refused ? REPORTED : 0;
}

void part_chain_close(PartChain *chain)
{
    part_facts_free(&chain->first);
}
