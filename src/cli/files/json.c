#include "src/cli/files/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEPTH 32

static const char *past_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* Each of these returns what follows, without spaces, or NULL. */
static const char *past_mark(const char *text, char mark)
{
    return text && *text == mark ? past_spaces(text + 1) : NULL;
}

static const char *past_string(const char *text)
{
    if (*text++ != '"')
        return NULL;
    while (*text && *text != '"')
        text += 1 + (text[0] == '\\' && text[1]);
    return past_mark(text, '"');
}

static const char *past_value(const char *text, int depth) // NOLINT(misc-no-recursion)
{
    if (!text || depth > MAX_DEPTH)
        return NULL;
    if (*text == '"')
        return past_string(text);
    if (*text != '{' && *text != '[') {
        const size_t length = strspn(text, "0123456789+-.Eaeflnrstu");
        return length ? past_spaces(text + length) : NULL;
    }
    const char close = *text == '{' ? '}' : ']';
    text = past_spaces(text + 1);
    for (bool more = *text != close; more; text = more ? past_spaces(text + 1) : text) {
        text = past_value(close == '}' ? past_mark(past_string(text), ':') : text, depth + 1);
        more = text && *text == ',';
    }
    return past_mark(text, close);
}

const char *json_document(const char *text)
{
    const char *end = past_value(text = past_spaces(text), 0);
    return end && !*end ? text : NULL;
}

const char *json_member(const char *object, const char *key)
{
    for (const char *name = past_mark(object, '{'); name && *name == '"';) {
        const char *value = past_mark(past_string(name), ':');
        if (json_is_string(name, key))
            return value;
        name = past_mark(past_value(value, 0), ',');
    }
    return NULL;
}

const char *json_item(const char *array, int index)
{
    const char *item = past_mark(array, '[');
    while (item && index--)
        item = past_mark(past_value(item, 0), ',');
    return item && *item != ']' ? item : NULL;
}

bool json_is_string(const char *value, const char *text)
{
    const size_t length = strlen(text);
    return value && *value == '"' && !strncmp(value + 1, text, length) && value[1 + length] == '"';
}

bool json_is_null(const char *value)
{
    return value && !strncmp(value, "null", 4);
}

double json_number(const char *value)
{
    char *end = NULL;
    const double number = value ? strtod(value, &end) : NAN;
    return end != value && strchr(",]} \t\r\n", *end) ? number : NAN;
}
