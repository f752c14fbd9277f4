#include "src/cli/options/values.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"
#include "src/cli/console/message.h"

#define MAX_SECONDS 1e9
#define MAX_NUMBER  64
#define MAX_SIDE    65536
#define DIGITS      "0123456789"

/* strtod() alone would take spaces, hexadecimal, "inf" and "nan", but no decimal comma. */
static bool read_decimal(const char *text, size_t length, const char *alphabet, double *value)
{
    char copy[MAX_NUMBER], *end;
    if (!length || length >= sizeof(copy) || strspn(text, alphabet) < length)
        return false;
    for (size_t i = 0; i < length; i++)
        copy[i] = text[i] == ',' ? '.' : text[i];
    copy[length] = '\0';
    *value = strtod(copy, &end);
    return !*end;
}

bool parse_number(const char *origin, const char *text, int most, double *value)
{
    if (read_decimal(text, strlen(text), DIGITS ".,eE+-", value) && *value >= 0 && *value <= most)
        return true;
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a number from 0 to %d", origin, text, most);
    return false;
}

bool parse_count(const char *origin, const char *text, int least, int most, int *count)
{
    double value;
    if (read_decimal(text, strlen(text), DIGITS, &value) && value >= least && value <= most) {
        *count = (int)value;
        return true;
    }
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a whole number from %d to %d", origin, text,
                   least, most);
    return false;
}

/* Moves `text` past the digits. */
static bool read_count(const char **text, int most, int *count)
{
    const size_t digits = strspn(*text, DIGITS);
    const long value = strtol(*text, NULL, 10);
    *text += digits;
    *count = (int)value;
    return digits && value <= most;
}

int parse_counts(const char *origin, const char *text, int most, int *counts, int room)
{
    const char *rest = text;
    for (int found = 0; found < room && read_count(&rest, most, &counts[found]); rest++) {
        int same = 0;
        while (counts[same] != counts[found])
            same++;
        if (same < found++ || (*rest && *rest != ','))
            break;
        if (!*rest)
            return found;
    }
    message_format(MEDIA_ERROR, NULL,
                   "%s: '%s' is not all, or up to %d different numbers from 0 to %d such as 0,1",
                   origin, text, room, most);
    return 0;
}

bool parse_share(const char *origin, const char *text, int most, int *index, int *count)
{
    const char *rest = text;
    if (read_count(&rest, most, index) && *rest++ == '/' && read_count(&rest, most, count) &&
        !*rest && *index >= 1 && *index <= *count)
        return true;
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not K/N, with K from 1 to N and N up to %d",
                   origin, text, most);
    return false;
}

bool parse_rate(const char *origin, const char *text, int most, int *frames, int *seconds)
{
    const char *rest = text;
    double value;
    bool ok = read_count(&rest, INT_MAX, frames) && *rest++ == '/' &&
              read_count(&rest, INT_MAX, seconds) && !*rest;
    if (!ok && read_decimal(text, strlen(text), DIGITS ".,", &value) && value <= most) {
        *frames = (int)lrint(value * (*seconds = 1000000));
        ok = true;
    }
    if (ok && *frames && *frames <= (int64_t)most * *seconds && *seconds <= (int64_t)most * *frames)
        return true;
    message_format(MEDIA_ERROR, NULL,
                   "%s: '%s' is not a rate such as 18, 23.976 or 50/3, from 1/%d to %d", origin,
                   text, most, most);
    return false;
}

static bool read_place(const char *text, int *x, int *y)
{
    return *text++ == '+' && read_count(&text, MAX_SIDE, x) && *text++ == '+' &&
           read_count(&text, MAX_SIDE, y) && !*text;
}

bool parse_place(const char *origin, const char *text, int *x, int *y)
{
    if (read_place(text, x, y))
        return true;
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a place such as +960+540", origin, text);
    return false;
}

bool parse_rectangle(const char *origin, const char *text, int *width, int *height, int *x, int *y)
{
    const char *rest = text;
    if (read_count(&rest, MAX_SIDE, width) && (*rest++ | ' ') == 'x' &&
        read_count(&rest, MAX_SIDE, height) && *width && *height && read_place(rest, x, y))
        return true;
    message_format(MEDIA_ERROR, NULL,
                   "%s: '%s' is not WIDTHxHEIGHT+LEFT+TOP, such as 640x360+0+720", origin, text);
    return false;
}

int parse_word(const char *origin, const char *text, const char *words)
{
    const char *word = words;
    for (int position = 0; *word; position++) {
        const size_t length = strcspn(word, ",");
        if (strlen(text) == length && !strncasecmp(text, word, length))
            return position;
        word += length + strspn(word + length, ", ");
    }
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not one of %s", origin, text, words);
    return -1;
}

static bool read_clock_time(const char *text, double *seconds)
{
    *seconds = 0;
    for (int field = 0; field < 3; field++) {
        const size_t length = strcspn(text, ":");
        const bool last = !text[length];
        double value;
        if (!read_decimal(text, length, last ? DIGITS ".," : DIGITS, &value) ||
            (field && value >= 60))
            return false;
        *seconds = 60 * *seconds + value;
        if (last)
            return true;
        text += length + 1;
    }
    return false;
}

/* Each unit comes at most once, and the larger first. */
static bool read_time_with_units(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"h", 3600}, {"min", 60}, {"m", 60}, {"sec", 1}, {"s", 1}, {"ms", 1e-3}};

    const char *start = text;
    double before = INFINITY, value;
    *seconds = 0;
    for (int i = 0; i < COUNT_OF(units); i++) {
        const size_t length = strspn(text, DIGITS ".,");
        const size_t letters = strcspn(text + length, DIGITS ".,");
        if (units[i].seconds < before && letters == strlen(units[i].name) &&
            !strncasecmp(text + length, units[i].name, letters) &&
            read_decimal(text, length, DIGITS ".,", &value)) {
            before = units[i].seconds;
            *seconds += value * before;
            text += length + letters;
        }
    }
    return text > start && !*text;
}

/* As in 1,500, which is a thousand and a half to some, and one and a half to others. */
static bool may_group_thousands(const char *text)
{
    const size_t digits = strspn(text, DIGITS);
    return digits && digits <= 3 && text[0] != '0' && text[digits] == ',' &&
           strspn(text + digits + 1, DIGITS) == 3;
}

bool parse_time(const char *origin, const char *text, int64_t *microseconds)
{
    double seconds;
    if (may_group_thousands(text)) {
        message_format(MEDIA_ERROR, NULL,
                       "%s: the comma in '%s' can be read in two ways; use a point for decimals, "
                       "and nothing between thousands",
                       origin, text);
        return false;
    }
    if ((read_clock_time(text, &seconds) || read_time_with_units(text, &seconds)) &&
        seconds <= MAX_SECONDS) {
        *microseconds = llround(1e6 * seconds);
        return true;
    }
    message_format(MEDIA_ERROR, NULL, "%s: '%s' is not a time such as 90, 1m30s or 0:01:30.5",
                   origin, text);
    return false;
}
