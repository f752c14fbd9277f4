#include "src/cli/options/ffmpeg_spelling.h"

#include <string.h>

#include "base/common.h"
#include "src/cli/options/option_table.h"

static const struct {
    const char *arguments, *advice;
} known[] = {
    {" -c:v -codec:v -vcodec ", "write -c or --codec"},
    {" -c:a -c:s -codec:a -acodec -scodec -b:a -an -sn -map ",
     "leave it out; all other streams are kept"},
    {" -preset -preset:v ", "write --preset for the filter's, or -x preset=NAME for the encoder's"},
    {" -b:v ", "write -x b=RATE"},
    {" -tune ", "write -x tune=NAME"},
    {" -profile:v ", "write -x profile=NAME"},
    {" -pix_fmt ", "write --depth; the rest of the pixel format is kept"},
    {" -i ", "leave it out, and give INPUT and OUTPUT"},
    {" -ss ", "write --start"},
    {" -t -to ", "write --duration"},
    {" -r -framerate --fps --framerate ", "write --rate, for numbered images"},
    {" -vframes ", "write --frames"},
};

const char *ffmpeg_spelling_advice(const char *argument)
{
    static char text[64];
    if (argument[0] != '-' || strchr(argument, ' ') ||
        snprintf(text, sizeof(text), " %s ", argument) >= (int)sizeof(text))
        return NULL;
    for (int i = 0; i < COUNT_OF(known); i++)
        if (strstr(known[i].arguments, text))
            return known[i].advice;

    const Option *ours = option_named(argument + 1, strcspn(argument + 1, ":="));
    if (!ours)
        return NULL;
    snprintf(text, sizeof(text), "write --%s, with two dashes", ours->name);
    return text;
}
