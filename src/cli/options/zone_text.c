#include "src/cli/options/zone_text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "src/cli/console/message.h"
#include "src/cli/options/values.h"

#define SPACES  " \t"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define EN_DASH "\xe2\x80\x93"

enum {
    KEY_STRENGTH,
    KEY_LUMA,
    KEY_CHROMA,
    KEY_RECTANGLE,
    KEY_MASK
};

static char *trim(char *text, const char *marks)
{
    size_t length = strlen(text += strspn(text, marks));
    while (length && strchr(marks, text[length - 1]))
        text[--length] = '\0';
    return text;
}

/* Ends `text` before its next KEY=, and returns that or NULL. A comma within a value is decimal. */
static char *cut_at_key(char *text)
{
    for (; *text; text++) {
        const size_t length = strspn(text + 1, LETTERS "-");
        if (strchr(SPACES ",", *text) && isalpha((unsigned char)text[1]) &&
            text[1 + length + strspn(text + 1 + length, SPACES)] == '=') {
            *text = '\0';
            return text + 1;
        }
    }
    return NULL;
}

static bool cut_frame_mark(char *text)
{
    const size_t digits = strspn(text, "0123456789");
    const bool marked = digits && !strcasecmp(text + digits, "f");
    if (marked)
        text[digits] = '\0';
    return marked;
}

/* In 100-199f, the mark counts for both. */
static bool parse_mark(MediaMark *mark, const char *origin, const char *text, bool of_frames)
{
    int frame = 0;
    if (!of_frames || text[strspn(text, "0123456789")]) {
        *mark = (MediaMark){0};
        return parse_time(origin, text, &mark->value);
    }
    const bool ok = parse_count(origin, text, 0, INT_MAX, &frame);
    *mark = (MediaMark){frame, true};
    return ok;
}

static bool parse_range(MediaZone *zone, const char *origin, char *text)
{
    char *dash = strstr(text, EN_DASH);
    if (dash)
        memcpy(dash, " - ", sizeof(EN_DASH) - 1);
    if (!(dash = strchr(text, '-'))) {
        message_format(MEDIA_ERROR, NULL,
                       "%s: '%s' is not a range such as 1:30-2:00, 1:30- or 100f-199f", origin,
                       text);
        return false;
    }
    *dash = '\0';
    char *from = trim(text, SPACES), *until = trim(dash + 1, SPACES);
    const bool from_frame = cut_frame_mark(from), of_frames = cut_frame_mark(until) || from_frame;
    const bool open_ended = !*until || !strcasecmp(until, "end");
    if ((*from && !parse_mark(&zone->from, origin, from, of_frames)) ||
        (!open_ended && !parse_mark(&zone->until, origin, until, of_frames)))
        return false;
    zone->until.value += !open_ended && zone->until.is_frame; /* which is part of the zone */
    return zone->from.is_frame != zone->until.is_frame || zone->from.value < zone->until.value ||
           message_fail(origin, "the range has to end after it starts");
}

static bool parse_setting(MediaZone *zone, const char *origin, int key, const char *value)
{
    if (key == KEY_RECTANGLE)
        return parse_rectangle(origin, value, &zone->width, &zone->height, &zone->left, &zone->top);
    return parse_number(origin, value, AVD_MAX_STRENGTH,
                        key == KEY_LUMA     ? &zone->luma_strength
                        : key == KEY_CHROMA ? &zone->chroma_strength
                                            : &zone->strength);
}

bool zone_text_parse(MediaZone *zone, const char **mask, const char *origin, char *text)
{
    *zone = (MediaZone){.from = {0, true}, {INT64_MAX, true}, -1, -1, -1};
    *mask = NULL;
    text = trim(text, SPACES);
    char *next = text;
    if (!isalpha((unsigned char)*text) || !strchr(text, '=')) {
        next = cut_at_key(text);
        if (!parse_range(zone, origin, trim(text, SPACES ",")))
            return false;
    }
    while (next) {
        char *name = trim(strsep(&next, "="), SPACES), *value = next;
        const int key =
            strcasecmp(name, "s") != 0
                ? parse_word(origin, name, "strength, luma-strength, chroma-strength, rect, mask")
                : KEY_STRENGTH;
        if (key < 0)
            return false;
        next = cut_at_key(value);
        if (key == KEY_MASK)
            *mask = trim(value, SPACES ",\"");
        else if (!parse_setting(zone, origin, key, trim(value, SPACES ",")))
            return false;
    }
    return true;
}
