#include "src/cli/files/profile_file.h"

#include <math.h>
#include <stdlib.h>

#include "src/cli/console/message.h"
#include "src/cli/files/fingerprint.h"
#include "src/cli/files/json.h"
#include "src/cli/files/text_file.h"

#define FORMAT  "avdenoise noise profile"
#define VERSION 1
#define PER_ROW 8

static const char *const plane_names[AVD_MAX_PLANES] = {"Y", "U", "V"};

/* What is not known is negative here, and null there. */
static void write_list(FILE *out, const char *key, const float *values, int count, float most)
{
    fprintf(out, ",\n    \"%s\": [", key);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%s", i ? "," : "", i % PER_ROW ? " " : "\n      ");
        if (values[i] < 0)
            fputs("null", out);
        else
            fprintf(out, "%.5g", fminf(values[i], most));
    }
    fputs("]", out);
}

void profile_file_write(FILE *out, const MediaScene *scene)
{
    fprintf(out, "{\"format\": \"%s\", \"version\": %d, \"planes\": [", FORMAT, VERSION);
    for (int p = 0; p < scene->planes && p < AVD_MAX_PLANES; p++) {
        const avd_noise *noise = &scene->noise[p];
        fprintf(out, "%s\n  {\"plane\": \"%s\", \"sigma\": %.5g", p ? "," : "", plane_names[p],
                fminf(noise->sigma, AVD_MAX_SIGMA));
        write_list(out, "by_brightness", noise->by_brightness, AVD_BRIGHTNESS_BINS, AVD_MAX_SIGMA);
        write_list(out, "spectrum", scene->spectra[p], AVD_SPECTRUM_SIZE, AVD_MAX_VARIANCE);
        fputs("}", out);
    }
    fputs("]}\n", out);
}

static bool read_number(ProfileFile *file, const char *value, double most, float *number)
{
    const double read = json_number(value);
    if (!(read >= 0 && read <= most))
        return false;
    *number = (float)read;
    file->fingerprint = fingerprint_add(file->fingerprint, llround(1e9 * read));
    return true;
}

/* Returns the key whose value will not do, or NULL. */
static const char *read_plane(ProfileFile *file, int p, const char *plane)
{
    avd_noise *noise = &file->profile.noise[p];
    const char *levels = json_member(plane, "by_brightness");
    const char *spectrum = json_member(plane, "spectrum");
    if (!json_is_string(json_member(plane, "plane"), plane_names[p]))
        return "plane";
    if (!read_number(file, json_member(plane, "sigma"), AVD_MAX_SIGMA, &noise->sigma))
        return "sigma";
    for (int bin = 0; bin < AVD_BRIGHTNESS_BINS; bin++) {
        const char *level = json_item(levels, bin);
        noise->by_brightness[bin] = -1;
        file->fingerprint = fingerprint_add(file->fingerprint, bin);
        if (!json_is_null(level) &&
            !read_number(file, level, AVD_MAX_SIGMA, &noise->by_brightness[bin]))
            return "by_brightness";
    }
    for (int i = 0; i < AVD_SPECTRUM_SIZE; i++)
        if (!read_number(file, json_item(spectrum, i), AVD_MAX_VARIANCE,
                         &file->profile.spectra[p][i]))
            return "spectrum";
    return json_item(levels, AVD_BRIGHTNESS_BINS)   ? "by_brightness"
           : json_item(spectrum, AVD_SPECTRUM_SIZE) ? "spectrum"
                                                    : NULL;
}

static bool parse(ProfileFile *file, const char *name, const char *document)
{
    if (!document)
        return message_fail(name, "this is not JSON, or it is cut short");
    if (!json_is_string(json_member(document, "format"), FORMAT))
        return message_fail(name, "this is no noise profile; --analyze --noise-profile makes one");
    const double version = json_number(json_member(document, "version"));
    if (version != VERSION)
        return message_fail(name, version > VERSION
                                      ? "this profile needs a later avdenoise"
                                      : "the profile's \"version\" is missing or wrong");

    const char *planes = json_member(document, "planes");
    *file = (ProfileFile){.planes = json_item(planes, 1) ? AVD_MAX_PLANES : 1,
                          .fingerprint = FINGERPRINT_START};
    for (int p = 0; p < file->planes; p++) {
        const char *key = read_plane(file, p, json_item(planes, p));
        if (key) {
            message_format(MEDIA_ERROR, name, "the \"%s\" of %s is missing or wrong", key,
                           plane_names[p]);
            return false;
        }
    }
    return true;
}

bool profile_file_read(ProfileFile *file, const char *name)
{
    char *text = text_file_read(name);
    const bool ok = text && parse(file, name, json_document(text));
    free(text);
    return ok;
}
