#include "src/denoise/stream/scan.h"

#include "base/common.h"

/* A field leaves its frame only for a weave that combs under this share as much. */
#define BETTER_WEAVE 0.98f

void scan_note(Scan *scan, Combing combing)
{
    scan->combings[scan->noted++ % COUNT_OF(scan->combings)] = combing;
}

static Combing combing_at(const Scan *scan, int64_t frame)
{
    return frame >= 0 && frame < scan->noted ? scan->combings[frame % COUNT_OF(scan->combings)]
                                             : (Combing){0};
}

static void gather(Combing out[COMB_FRAMES], const Scan *scan, int64_t first)
{
    for (int i = 0; i < COMB_FRAMES; i++)
        out[i] = combing_at(scan, first + i);
}

/* This does not go by earlier verdicts, which would make it depend on all frames before. */
static bool is_suspect(const Scan *scan, int64_t frame, avd_scan hint)
{
    Combing so_far[COMB_FRAMES];
    gather(so_far, scan, frame + 1 - COMB_FRAMES);
    return hint == AVD_SCAN_UNKNOWN ? combing_is_suspect(so_far) : hint == AVD_SCAN_INTERLACED;
}

bool scan_is_plain(const Scan *scan, int64_t frame, avd_scan hint)
{
    const bool held =
        frame < scan->video_until || frame < scan->film_until || frame < scan->flagged_until;
    return hint == AVD_SCAN_PROGRESSIVE || (!held && !is_suspect(scan, frame, hint));
}

static void judge(Scan *scan, int64_t frame)
{
    Combing around[COMB_FRAMES];
    gather(around, scan, frame - COMB_RADIUS);
    const CombVerdict verdict = combing_judge(around);
    if (verdict.cadence == CADENCE_UNKNOWN)
        return;
    *(verdict.cadence == CADENCE_FILM ? &scan->film_until : &scan->video_until) =
        frame + 1 + SCAN_HOLD;
    scan->first_field = verdict.first_field;
}

/* Fields are right for film too, so they win where the verdicts disagree. */
Route scan_route(Scan *scan, int64_t frame, avd_scan hint, Route *before)
{
    if (hint == AVD_SCAN_INTERLACED)
        scan->flagged_until = frame + 1 + SCAN_HOLD;
    if (is_suspect(scan, frame, hint))
        judge(scan, frame);
    Route route = {frame < scan->video_until                                  ? MODE_FIELDS
                   : frame < scan->film_until && hint != AVD_SCAN_PROGRESSIVE ? MODE_FILM
                   : frame < scan->flagged_until                              ? MODE_FIELDS
                                                                              : MODE_WHOLE,
                   .first_field = scan->first_field};
    if (route.mode == MODE_FILM && before->mode == MODE_FILM &&
        before->first_field == route.first_field) {
        const Combing combing = combing_at(scan, frame);
        const float across = combing.across[route.first_field];
        route.first_goes_back = across < BETTER_WEAVE * combing.own;
        before->second_goes_on = across < BETTER_WEAVE * combing_at(scan, frame - 1).own;
    }
    return route;
}
