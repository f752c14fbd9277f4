#include "src/denoise/stream/splitter.h"

/* A picture's tag has a bit for each of its fields that is part of a result. */
enum {
    TAG_WHOLE = 1 << FIELD_TOP | 1 << FIELD_BOTTOM,
    TAG_FILM = 1 << FIELDS,
};

static bool by_field(const Splitter *splitter)
{
    return splitter->lanes[FIELD_BOTTOM].engine;
}

static void close_lanes(Splitter *splitter)
{
    for (int field = 0; field < FIELDS; field++)
        denoiser_close(&splitter->lanes[field]);
}

void splitter_close(Splitter *splitter)
{
    close_lanes(splitter);
    copies_free(&splitter->waiting);
    copies_free(&splitter->results);
    copies_free(&splitter->spares);
}

Error splitter_restart(Splitter *splitter, int64_t first_frame)
{
    copies_free(&splitter->waiting);
    copies_free(&splitter->results);
    splitter->settings.first_frame = first_frame;
    splitter->scan = (Scan){0};
    splitter->last_frame.filled = false;
    splitter->routes[0] = splitter->routes[1] = (Route){0};
    splitter->taken = splitter->routed = splitter->passed = splitter->next_result = 0;
    splitter->half_passed = splitter->finished = false;
    Error error = OK;
    for (int lane = 0; !error && lane <= by_field(splitter); lane++)
        error = denoiser_restart(&splitter->lanes[lane], first_frame);
    return error;
}

static Error open_lanes(Splitter *splitter, bool fields)
{
    close_lanes(splitter);
    Settings settings = splitter->settings;
    for (int p = 0; fields && p < settings.planes; p++)
        settings.shapes[p].height = field_height(&splitter->settings, p);
    Error error = OK;
    for (int lane = 0; !error && lane <= fields; lane++)
        error = splitter->open(splitter->opaque, &splitter->lanes[lane], &settings);
    return error;
}

Error splitter_prepare(Splitter *splitter, const avd_hints *hints)
{
    const bool fields = hints->scan == AVD_SCAN_INTERLACED;
    return splitter->lanes->engine && fields == by_field(splitter) ? OK
                                                                   : open_lanes(splitter, fields);
}

static Error feed(Splitter *splitter, int lane, const avd_planes *picture, const avd_hints *hints,
                  unsigned tag)
{
    Denoiser *denoiser = &splitter->lanes[lane];
    denoiser->label = (Label){splitter->settings.first_frame + splitter->passed,
                              tag,
                              {hints->zones, hints->zone_count, by_field(splitter), lane}};
    return tag & TAG_WHOLE || denoiser->sent > denoiser->primed ? denoiser_send(denoiser, picture)
                                                                : denoiser_prime(denoiser, picture);
}

/* The other frames are copied, to wait for those that tell more about them. */
static bool passes_at_once(const Splitter *splitter, const avd_hints *hints)
{
    return !splitter->waiting && !by_field(splitter) &&
           splitter->taken >= splitter->scan.flagged_until &&
           scan_is_plain(&splitter->scan, splitter->taken, hints->scan);
}

Error splitter_take(Splitter *splitter, const avd_planes *frame, const avd_hints *hints,
                    bool wanted)
{
    splitter->next_result += !wanted;
    const bool examined = hints->scan != AVD_SCAN_PROGRESSIVE;
    splitter->last_frame.filled &= examined;
    scan_note(&splitter->scan,
              examined ? combing_of(&splitter->last_frame, frame, splitter->settings.shapes)
                       : (Combing){0});
    if (passes_at_once(splitter, hints)) {
        copies_free(&splitter->spares);
        const Error error = feed(splitter, 0, frame, hints, wanted ? TAG_WHOLE : 0);
        splitter->routed = splitter->passed = ++splitter->taken;
        return error;
    }

    FrameCopy *copy = copies_spare(&splitter->spares, &splitter->settings);
    if (!copy)
        return ERROR_MEMORY;
    copy_in(copy, frame, &splitter->settings);
    copy->hints = *hints;
    copy->wanted = wanted;
    FrameCopy **link = &splitter->waiting;
    while (*link)
        link = &(*link)->next;
    copies_move(link, &splitter->spares);
    splitter->taken++;
    return OK;
}

/* Returns whether the first frame that waits has its whole route, which may take the next one's. */
static bool find_routes(Splitter *splitter)
{
    const FrameCopy *frame = splitter->waiting;
    if (!frame)
        return false;
    const bool alone = scan_is_plain(&splitter->scan, splitter->passed, frame->hints.scan);
    if (!alone && !splitter->finished && splitter->taken <= splitter->passed + SCAN_AHEAD)
        return false;
    if (alone && !by_field(splitter))
        copies_free(&splitter->spares);
    if (splitter->routed == splitter->passed)
        splitter->routes[0] =
            scan_route(&splitter->scan, splitter->routed++, frame->hints.scan, &(Route){0});
    if (!alone && frame->next && splitter->routed == splitter->passed + 1)
        splitter->routes[1] = scan_route(&splitter->scan, splitter->routed++,
                                         frame->next->hints.scan, splitter->routes);
    return true;
}

static Error feed_fields(Splitter *splitter)
{
    Error error = OK;
    for (int field = 0; !error && field < FIELDS; field++) {
        const avd_planes planes = field_of(splitter->waiting, field);
        error = feed(splitter, field, &planes, &splitter->waiting->hints,
                     (unsigned)splitter->waiting->wanted << field);
    }
    return error;
}

static Error feed_own_picture(Splitter *splitter)
{
    const Route *route = splitter->routes;
    const unsigned fields = (unsigned)!route->first_goes_back << route->first_field |
                            (unsigned)!route->second_goes_on << !route->first_field;
    const unsigned tag =
        (splitter->waiting->wanted ? fields : 0) | (route->mode == MODE_FILM ? TAG_FILM : 0);
    return fields ? feed(splitter, 0, &splitter->waiting->planes, &splitter->waiting->hints, tag)
                  : OK;
}

/* The frame's first field is spent, and makes room for that of the next. */
static Error feed_shared_picture(Splitter *splitter)
{
    const FrameCopy *frame = splitter->waiting, *next = frame->next;
    const int first = splitter->routes[0].first_field;
    const bool goes_on = splitter->routes[0].second_goes_on;
    const bool comes_back =
        splitter->routed > splitter->passed + 1 && splitter->routes[1].first_goes_back;
    if (!goes_on && !comes_back)
        return OK;
    copy_field(frame, next, first, &splitter->settings);
    return feed(splitter, 0, &frame->planes, &frame->hints,
                (unsigned)(goes_on && frame->wanted) << !first |
                    (unsigned)(comes_back && next->wanted) << first | TAG_FILM);
}

/* Gives each lane one picture at most. */
static Error pass_on(Splitter *splitter)
{
    splitter->half_passed = !splitter->half_passed;
    if (splitter->half_passed)
        return by_field(splitter) ? feed_fields(splitter) : feed_own_picture(splitter);
    const Error error = feed_shared_picture(splitter);
    copies_move(&splitter->spares, &splitter->waiting);
    splitter->routes[0] = splitter->routes[1];
    splitter->passed++;
    return error;
}

/* The oldest result that lacks this field, which is then taken to have it. NULL without memory. */
static FrameCopy *result_for(Splitter *splitter, int field)
{
    FrameCopy **link = &splitter->results;
    while (*link && (*link)->has[field])
        link = &(*link)->next;
    if (!*link) {
        if (!copies_spare(&splitter->spares, &splitter->settings))
            return NULL;
        copies_move(link, &splitter->spares);
        (*link)->has[!field] = false;
    }
    (*link)->has[field] = true;
    return *link;
}

static Error collect_field(Splitter *splitter, int field)
{
    FrameCopy *result = result_for(splitter, field);
    if (!result)
        return ERROR_MEMORY;
    const avd_planes planes = field_of(result, field);
    avd_frame_info ignored, *info = field == FIELD_TOP ? &result->info : &ignored;
    const Error error = denoiser_receive(&splitter->lanes[field], &planes, info);
    info->flags |= AVD_FRAME_BY_FIELD;
    return error;
}

static Error collect_picture(Splitter *splitter)
{
    const unsigned tag = denoiser_next_tag(splitter->lanes);
    FrameCopy *results[FIELDS] = {NULL};
    for (int field = 0; field < FIELDS; field++)
        if (tag >> field & 1 && !(results[field] = result_for(splitter, field)))
            return ERROR_MEMORY;
    FrameCopy *picture = copies_spare(&splitter->spares, &splitter->settings);
    if (!picture)
        return ERROR_MEMORY;
    const Error error = denoiser_receive(splitter->lanes, &picture->planes, &picture->info);
    if (tag & TAG_FILM)
        picture->info.flags = (picture->info.flags & ~AVD_FRAME_REPEAT) | AVD_FRAME_FILM;
    for (int field = 0; field < FIELDS; field++)
        if (results[field])
            copy_field(results[field], picture, field, &splitter->settings);
    if (results[FIELD_TOP])
        results[FIELD_TOP]->info = picture->info;
    return error;
}

/* A whole frame needs no copy on its way out. */
static bool is_ready(const Splitter *splitter)
{
    const FrameCopy *oldest = splitter->results;
    return oldest
               ? oldest->has[FIELD_TOP] && oldest->has[FIELD_BOTTOM]
               : denoiser_ready(splitter->lanes) && denoiser_next_tag(splitter->lanes) == TAG_WHOLE;
}

/* Of the lanes with a picture ready, one that the oldest result waits for; or -1. Repeats make one
 * lane hold back more than the other, whose fields then queue up. */
static int ready_lane(const Splitter *splitter)
{
    const int first = splitter->results && splitter->results->has[FIELD_TOP];
    return denoiser_ready(&splitter->lanes[first])    ? first
           : denoiser_ready(&splitter->lanes[!first]) ? !first
                                                      : -1;
}

static bool owes_results(const Denoiser *lane)
{
    return lane->sent > lane->primed && lane->sent > lane->received;
}

static Error drain_lanes(Splitter *splitter)
{
    Error error = OK;
    for (int lane = 0; !error && lane < FIELDS; lane++)
        error = denoiser_drain(&splitter->lanes[lane]);
    return error;
}

Error splitter_settle(Splitter *splitter, bool *ready)
{
    Error error = OK;
    while (!error && !(*ready = is_ready(splitter))) {
        const int lane = ready_lane(splitter);
        if (lane >= 0) {
            error = by_field(splitter) ? collect_field(splitter, lane) : collect_picture(splitter);
            continue;
        }
        const bool routed = find_routes(splitter);
        const bool fields = splitter->routes[0].mode == MODE_FIELDS;
        const bool owed = owes_results(splitter->lanes) || owes_results(splitter->lanes + 1);
        if (routed && fields == by_field(splitter))
            error = pass_on(splitter);
        else if (owed && (routed || splitter->finished))
            error = drain_lanes(splitter);
        else if (routed)
            error = open_lanes(splitter, fields);
        else
            break;
    }
    return error;
}

Error splitter_receive(Splitter *splitter, const avd_planes *frame, avd_frame_info *info)
{
    Error error = OK;
    const size_t size = info->size;
    if (splitter->results) {
        copy_out(frame, splitter->results, &splitter->settings);
        *info = splitter->results->info;
        copies_move(&splitter->spares, &splitter->results);
    } else {
        error = denoiser_receive(splitter->lanes, frame, info);
    }
    info->size = size;
    info->number = splitter->settings.first_frame + splitter->next_result++;
    return error;
}
