#include "src/cli/files/zone_list.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "src/cli/console/message.h"
#include "src/cli/files/fingerprint.h"
#include "src/cli/files/input_file.h"
#include "src/cli/files/originals.h"
#include "src/cli/files/text_file.h"
#include "src/cli/options/zone_text.h"

#define MAX_ZONES 10000

static bool load_mask(MediaMask *mask, const char *path)
{
    InputFile input;
    if (!originals_add(path) || !input_file_open(&input, path))
        return false;
    const bool ok = media_load_mask(mask, &input.file);
    input_file_close(&input);
    return ok;
}

/* A name in a file of zones counts from that file's folder. */
static bool find_mask(ZoneList *list, MediaMask *mask, const char *name, const char *file)
{
    const char *slash = file && name[0] != '/' ? strrchr(file, '/') : NULL;
    char *path;
    if (asprintf(&path, "%.*s%s", slash ? (int)(slash + 1 - file) : 0, slash ? file : "", name) < 0)
        return message_fail(name, strerror(ENOMEM));
    int i = 0;
    while (i < list->mask_count && strcmp(list->masks[i].path, path) != 0)
        i++;
    if (i < list->mask_count || i == MAX_MASKS) {
        free(path);
    } else {
        list->masks[list->mask_count++].path = path;
        if (!load_mask(&list->masks[i].mask, path))
            return false;
    }
    if (i == MAX_MASKS)
        message_format(MEDIA_ERROR, name, "give at most %d masks", MAX_MASKS);
    else
        *mask = list->masks[i].mask;
    return i < MAX_MASKS;
}

static ExitStatus add_zone(ZoneList *list, const char *origin, const char *text, const char *file)
{
    if (list->count == MAX_ZONES) {
        message_format(MEDIA_ERROR, origin, "give at most %d zones", MAX_ZONES);
        return STATUS_USAGE;
    }
    MediaZone *zone = &list->zones[list->count++];
    const char *mask = NULL;
    char *copy = strdup(text);
    ExitStatus status = STATUS_FAILED;
    if (copy && !zone_text_parse(zone, &mask, origin, copy))
        status = STATUS_USAGE;
    else if (!copy || !(zone->text = strdup(text)))
        message_fail(origin, strerror(ENOMEM));
    else if (!mask || find_mask(list, &zone->mask, mask, file))
        status = STATUS_DONE;
    free(copy);
    return status;
}

/* A comment starts with a # that is not within a word. */
static const char *without_comment(char *line)
{
    char *end = line += strspn(line, " \t");
    for (char *at = line; *at && (*at != '#' || (at == end && at > line)); at++)
        end = *at == ' ' || *at == '\t' ? end : at + 1;
    *end = '\0';
    return line;
}

static ExitStatus add_file(ZoneList *list, const char *file)
{
    char *text = text_file_read(file);
    ExitStatus status = text ? STATUS_DONE : STATUS_FAILED;
    char *next = text;
    for (int number = 1; status == STATUS_DONE && *next; number++) {
        char *line = next, *end = line + strcspn(line, "\r\n"), origin[PATH_MAX + 32];
        next = end + (!strncmp(end, "\r\n", 2) ? 2 : *end != '\0');
        *end = '\0';
        snprintf(origin, sizeof(origin), "%s, line %d", file, number);
        const char *zone = without_comment(line);
        if (*zone)
            status = add_zone(list, origin, zone, file);
    }
    free(text);
    return status;
}

ExitStatus zone_list_load(ZoneList *list, const char *file, const ZoneTexts *typed)
{
    if (!(list->zones = calloc(file ? MAX_ZONES : typed->count + 1, sizeof(*list->zones)))) {
        message_fail("cannot start", strerror(ENOMEM));
        return STATUS_FAILED;
    }
    ExitStatus status = file ? add_file(list, file) : STATUS_DONE;
    for (int i = 0; status == STATUS_DONE && i < typed->count; i++)
        status = add_zone(list, "--zone", typed->list[i], NULL);
    return status;
}

void zone_list_close(ZoneList *list)
{
    for (int i = 0; i < list->count; i++)
        free(list->zones[i].text);
    free(list->zones);
    for (int i = 0; i < list->mask_count; i++) {
        free(list->masks[i].path);
        free(list->masks[i].mask.samples);
    }
}

uint64_t zone_list_fingerprint(const ZoneList *list)
{
    uint64_t print = FINGERPRINT_START;
    for (int i = 0; i < list->mask_count; i++) {
        const MediaMask *mask = &list->masks[i].mask;
        print = fingerprint_add(print, mask->width);
        for (size_t at = 0; at < (size_t)mask->width * mask->height; at++)
            print = fingerprint_add(print, mask->samples[at]);
    }
    for (const MediaZone *zone = list->zones; zone < list->zones + list->count; zone++) {
        int mask = 0;
        while (mask < list->mask_count && list->masks[mask].mask.samples != zone->mask.samples)
            mask++;
        const int64_t numbers[] = {
            zone->from.value,
            zone->from.is_frame,
            zone->until.value,
            zone->until.is_frame,
            llround(1e9 * zone->strength),
            llround(1e9 * zone->luma_strength),
            llround(1e9 * zone->chroma_strength),
            zone->left,
            zone->top,
            zone->width,
            zone->height,
            mask,
        };
        for (int i = 0; i < COUNT_OF(numbers); i++)
            print = fingerprint_add(print, numbers[i]);
    }
    return print;
}

void zone_list_start_file(FILE *out)
{
    fputs("# Zones for avdenoise --zone-file. Each line below is a scene, by its frames.\n"
          "# After a range, add any of these, or leave it as it is for the job's strengths:\n"
          "#     strength=0.5  luma-strength=0  chroma-strength=2\n"
          "#     rect=640x360+0+720  mask=sky.png\n",
          out);
}

void zone_list_write_scene(FILE *out, const MediaScene *scene)
{
    const long long seconds = (long long)scene->start;
    char range[48];
    snprintf(range, sizeof(range), "%" PRId64 "f-%" PRId64 "f", scene->first_frame,
             scene->first_frame + scene->frames - 1);
    fprintf(out, "%-32s # at %lld:%02lld:%02lld, sigma %.1f\n", range, seconds / 3600,
            seconds / 60 % 60, seconds % 60, scene->noise->sigma);
}
