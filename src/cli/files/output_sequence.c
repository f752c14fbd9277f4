#include "src/cli/files/output_sequence.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "src/cli/console/message.h"
#include "src/cli/files/signals.h"

enum {
    MOST_OPEN_FILES = 1 << 20,
    SPARE_DESCRIPTORS = 256, /* for the input, the drivers and the codecs */
};

static bool fail_with_errno(const char *name)
{
    return message_fail(name, strerror(errno));
}

static bool choose_path(OutputSequence *output, int64_t index)
{
    const MediaImages *source = output->source;
    const size_t frame = output->first_frame + index;
    const int64_t number = !source                 ? 1 + index
                           : frame < source->count ? source->numbers[frame]
                                                   : source->numbers[0] + (int64_t)frame;
    return pattern_expand(&output->pattern, number, output->path) ||
           fail_with_errno(output->pattern.name);
}

static bool check_path(const OutputSequence *output)
{
    struct stat status;
    if (!stat(output->path, &status))
        return output_file_may_replace(output->path, &status, output->mode.overwrite);
    return errno == ENOENT || fail_with_errno(output->path);
}

static void close_nameless(OutputSequence *output)
{
    for (int64_t i = 0; output->nameless && i < output->count; i++)
        close(output->nameless[i]);
    free(output->nameless);
    output->nameless = NULL;
}

static bool move_to_folder(OutputSequence *output)
{
    if (output->folder_fd >= 0)
        return true;
    bool ok = output_file_name_temporary(output->folder, output->pattern.name) &&
              (output->folder_fd = signals_create_folder(output->folder)) >= 0;
    for (int64_t i = 0; ok && i < output->count; i++)
        ok = output_file_link(output->nameless[i], output->folder_fd, signals_add_member().text);
    if (!ok)
        return fail_with_errno(output->pattern.name);
    close_nameless(output);
    return true;
}

static bool create_image(OutputSequence *output, MediaFile *file)
{
    const int kept = output->nameless && output->count < output->most_nameless
                         ? output_file_create_nameless(output->path)
                         : -1;
    if (kept < 0 && !move_to_folder(output))
        return false;
    if (kept >= 0)
        output->nameless[output->count] = kept;
    output->count++;
    file->name = output->path;
    file->fd = kept >= 0 ? fcntl(kept, F_DUPFD_CLOEXEC, 0)
                         : openat(output->folder_fd, signals_add_member().text,
                                  O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return file->fd >= 0 || fail_with_errno(file->name);
}

static bool open_image(void *opaque, int64_t frame, MediaFile *file)
{
    OutputSequence *output = opaque;
    if (!output->count)
        output->first_frame = frame;
    return choose_path(output, output->count) && check_path(output) && create_image(output, file);
}

static bool close_image(void *opaque, MediaFile *file)
{
    const OutputSequence *output = opaque;
    return output_file_close(file, output->mode);
}

/* How many images can be held open, with the soft limit on descriptors raised as far as it goes. */
static int64_t allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return 0;
    limit.rlim_cur = limit.rlim_max < MOST_OPEN_FILES ? limit.rlim_max : MOST_OPEN_FILES;
    return setrlimit(RLIMIT_NOFILE, &limit) ? 0 : (int64_t)limit.rlim_cur - SPARE_DESCRIPTORS;
}

bool output_sequence_open(OutputSequence *output, const Pattern *pattern, const MediaImages *source,
                          OutputMode mode)
{
    *output = (OutputSequence){
        .sequence = {open_image, close_image, output},
        .pattern = *pattern,
        .source = source,
        .mode = mode,
        .folder_fd = -1,
        .most_nameless = allow_many_files(),
    };
    /* Where the names are known, a clash need not wait for its turn. */
    for (size_t i = 0; source && i < source->count; i++)
        if (!choose_path(output, (int64_t)i) || !check_path(output))
            return false;
    const int trial = output_file_create_nameless(pattern->name);
    if (trial < 0 || close(trial) || output->most_nameless <= 0)
        return move_to_folder(output);
    output->nameless = malloc(output->most_nameless * sizeof(*output->nameless));
    return output->nameless || fail_with_errno(pattern->name);
}

/* An older image moves into the hidden folder, from where a failure can bring it back. */
static bool publish_image(OutputSequence *output, int64_t index)
{
    if (!choose_path(output, index) || !check_path(output))
        return false;
    const int folder = output->folder_fd;
    const MemberName image = signals_member_name(index);
    if (!output->mode.overwrite)
        return output_file_publish(folder, image.text, output->path, false);

    const MemberName older = signals_member_name(output->count + index);
    if (renameat(AT_FDCWD, output->path, folder, older.text) && errno != ENOENT)
        return fail_with_errno(output->path);
    return output_file_publish(folder, image.text, output->path, true);
}

static void take_back_image(OutputSequence *output, int64_t index, bool published)
{
    const MemberName older = signals_member_name(output->count + index);
    if (!choose_path(output, index) ||
        !renameat(output->folder_fd, older.text, AT_FDCWD, output->path))
        return;
    if (errno != ENOENT || (published && unlink(output->path)))
        message_format(MEDIA_WARNING, output->path, "cannot restore: %s", strerror(errno));
}

bool output_sequence_commit(OutputSequence *output)
{
    if (!move_to_folder(output)) {
        output_sequence_discard(output);
        return false;
    }
    signals_hold();
    int64_t published = 0;
    while (published < output->count && publish_image(output, published))
        published++;

    const bool ok = published == output->count;
    for (int64_t i = 0; !ok && i <= published; i++)
        take_back_image(output, i, i < published);
    for (int64_t i = 0; ok && i < published; i++)
        unlinkat(output->folder_fd, signals_member_name(output->count + i).text, 0);
    output_sequence_discard(output); /* which tells if anything is left */
    signals_release();
    return ok;
}

void output_sequence_discard(OutputSequence *output)
{
    close_nameless(output);
    if (output->folder_fd >= 0 && !signals_remove_folder())
        message_format(MEDIA_WARNING, output->folder, "cannot remove: %s", strerror(errno));
}
