#include "src/cli/files/sources.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/originals.h"
#include "src/cli/files/pattern.h"
#include "src/cli/files/resume.h"

#define PIXELS_PER_BYTE 20 /* for a file that does not say how long it is */

typedef struct Walk {
    Sources *sources;
    const Options *options;
    size_t name_start;
    struct stat output; /* of its folder; zeros until that exists */
} Walk;

static bool add_source(Sources *sources, const char *path, size_t name_start, double work)
{
    const int count = sources->count;
    /* It doubles whenever the count reaches a power of two. */
    Source *list = count & (count - 1)
                       ? sources->list
                       : realloc(sources->list, (count ? 2 * (size_t)count : 1) * sizeof(*list));
    sources->list = list ? list : sources->list;
    char *copy = list ? strdup(path) : NULL;
    if (!copy)
        return message_fail(path, strerror(ENOMEM));
    list[sources->count++] = (Source){copy, copy + name_start, work};
    return originals_add(path);
}

static bool is_video(const char *path, const struct stat *status, double *work)
{
    const MediaFile file = {path, open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC)};
    if (file.fd < 0)
        return media_is_named_like_video(path);
    const bool video = media_is_video(&file, work);
    close(file.fd);
    if (*work <= 0)
        *work = (double)status->st_size * PIXELS_PER_BYTE;
    return video;
}

static bool pass_over(Walk *walk, const char *path)
{
    message_print(MEDIA_DEBUG, path, "passed over, since it is hidden or not video");
    walk->sources->passed_over++;
    return true;
}

static bool walk_folder(Walk *walk, const char *folder);

/* Hidden entries are a system's own, such as a card's trash and what macOS puts beside a clip. */
static bool visit(Walk *walk, const char *path, const char *entry) // NOLINT(misc-no-recursion)
{
    struct stat own, status;
    const char *dot = strrchr(entry, '.');
    const bool hidden = entry[0] == '.' || (dot && !strcmp(dot, RESUME_SUFFIX));
    const bool found = !lstat(path, &own) && !stat(path, &status);
    if (found && S_ISDIR(status.st_mode)) {
        if (hidden ||
            (status.st_dev == walk->output.st_dev && status.st_ino == walk->output.st_ino))
            return true;
        if (!S_ISLNK(own.st_mode))
            return walk_folder(walk, path);
        message_print(MEDIA_NOTICE, path, "a link to a folder is followed only if it is named");
        return true;
    }
    /* What cannot be opened, and may be video, is left to fail as a job. */
    double work = 0;
    if (!hidden && (found ? S_ISREG(status.st_mode) && is_video(path, &status, &work)
                          : errno != ENOENT || media_is_named_like_video(path)))
        return add_source(walk->sources, path, walk->name_start, work);
    return pass_over(walk, path);
}

static bool walk_folder(Walk *walk, const char *folder) // NOLINT(misc-no-recursion)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    if (count < 0) {
        message_fail(folder, strerror(errno));
        walk->sources->unreadable++;
        return true;
    }
    bool ok = true;
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name, *joint = strchr(folder, '\0')[-1] == '/' ? "" : "/";
        char *path;
        if (ok && asprintf(&path, "%s%s%s", folder, joint, entry) >= 0) {
            ok = visit(walk, path, entry);
            free(path);
        } else if (ok) {
            ok = message_fail(folder, strerror(ENOMEM));
        }
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static double work_of_images(const Pattern *pattern)
{
    int64_t *numbers;
    size_t count;
    char path[PATH_MAX];
    struct stat status;
    const bool found = pattern_scan(pattern, &numbers, &count) && count &&
                       pattern_expand(pattern, numbers[0], path) && !stat(path, &status);
    free(numbers);
    return found ? (double)count * (double)status.st_size : 0;
}

/* As for rsync, "card/" stands for what is in the folder, and "card" for the folder itself. */
static bool add_operand(Walk *walk, const char *path)
{
    const Options *options = walk->options;
    const bool weigh = options->progress == PROGRESS_BAR && options->input_count > 1;
    const char *slash = strrchr(path, '/'), *base = slash ? slash + 1 : path;
    struct stat status;
    const bool found = strcmp(path, "-") != 0 && !stat(path, &status);
    if (found && S_ISDIR(status.st_mode) &&
        (!options->output || options->action == ACTION_PREVIEW)) {
        const bool is_dots = !strcmp(base, ".") || !strcmp(base, "..");
        walk->name_start = is_dots ? strlen(path) + 1 : (size_t)(base - path);
        walk->sources->walked = true;
        return walk_folder(walk, path);
    }
    Pattern pattern;
    double work = 0;
    /* A shell's pattern names the sidecars too, which no output could be named after. */
    const bool doubtful = options->output_folder && options->input_count > 1 && !options->format &&
                          !media_container_for(path);
    if ((weigh || doubtful) && found && S_ISREG(status.st_mode) &&
        !is_video(path, &status, &work) && doubtful)
        return pass_over(walk, path);
    if (weigh && pattern_parse(&pattern, path))
        work = work_of_images(&pattern);
    return add_source(walk->sources, path, base - path, work);
}

bool sources_find(Sources *sources, const Options *options)
{
    Walk walk = {.sources = sources, .options = options};
    if (options->output_folder && stat(options->output_folder, &walk.output))
        walk.output = (struct stat){0};
    for (int i = 0; i < options->input_count; i++)
        if (!add_operand(&walk, options->inputs[i]))
            return false;
    return true;
}

void sources_close(Sources *sources)
{
    for (int i = 0; i < sources->count; i++)
        free(sources->list[i].path);
    free(sources->list);
}
