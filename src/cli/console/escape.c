#include "src/cli/console/escape.h"

#include <stdbool.h>

/* The length of the UTF-8 character at `text`, or 0 if it is none. */
static int decode(const char *text, unsigned *code)
{
    static const unsigned least[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (*code < 0x80)
        return 1;
    if (*code < 0xc0 || *code >= 0xf8)
        return 0;

    const int length = *code < 0xe0 ? 2 : *code < 0xf0 ? 3 : 4;
    *code &= 0x7f >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    const bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code >= least[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

/* The last two ranges break lines, or turn the direction of the text around. */
static bool is_control(unsigned code)
{
    return code < ' ' || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void escape_plain(FILE *out, const char *text)
{
    while (*text) {
        unsigned code;
        const int length = decode(text, &code);
        if (length && !is_control(code))
            fwrite(text, 1, length, out);
        else if (length > 1)
            fprintf(out, "\\u%04x", code);
        else
            fprintf(out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
}

void escape_json(FILE *out, const char *text)
{
    fputc('"', out);
    while (*text) {
        unsigned code;
        const int length = decode(text, &code);
        if (!length || is_control(code))
            fprintf(out, "\\u%04x", length ? code : 0xfffd);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    fputc('"', out);
}
