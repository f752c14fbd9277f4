#include "src/cli/files/part_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/cli/console/message.h"
#include "src/cli/files/folder.h"

typedef struct PartName {
    char text[40];
} PartName;

static PartName name_part(long index, long count)
{
    PartName name;
    if (count)
        snprintf(name.text, sizeof(name.text), "part-%d-of-%d", (int)index, (int)count);
    else
        snprintf(name.text, sizeof(name.text), "part-%d", (int)index);
    return name;
}

int part_folder_count_in(const char *entry)
{
    if (strncmp(entry, "part-", 5) != 0)
        return -1;
    char *rest;
    const long index = strtol(entry + 5, &rest, 10);
    const long count = strncmp(rest, "-of-", 4) ? 0 : strtol(rest + 4, NULL, 10);
    const bool valid = index > 0 && count >= 0 && count <= MAX_PARTS && (!count || index <= count);
    return valid && !strcmp(entry, name_part(index, count).text) ? (int)count : -1;
}

static bool find_path(char path[PATH_MAX], const PartFolder *folder, int index)
{
    const char *joint = folder->name[strlen(folder->name) - 1] == '/' ? "" : "/";
    const int length = snprintf(path, PATH_MAX, "%s%s%s", folder->name, joint,
                                name_part(index, folder->parts.count).text);
    errno = ENAMETOOLONG;
    return length < PATH_MAX;
}

static bool open_part(void *opaque, int index, MediaFile *file)
{
    PartFolder *folder = opaque;
    *file = (MediaFile){folder->read_path, -1};
    /* A FIFO under a part's name would block. */
    return find_path(folder->read_path, folder, index) &&
           (file->fd = open(file->name, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) >= 0;
}

static bool create_part(void *opaque, int index, MediaFile *file)
{
    PartFolder *folder = opaque;
    const OutputMode mode = {.overwrite = true, .durable = true};
    if (!find_path(folder->written_path, folder, index))
        return message_fail(folder->name, strerror(errno));
    folder->writing = folder_create(folder->name) &&
                      output_file_open(&folder->written, folder->written_path, mode);
    *file = folder->written.file;
    return folder->writing;
}

static bool publish_part(void *opaque)
{
    PartFolder *folder = opaque;
    folder->writing = false;
    return output_file_commit(&folder->written);
}

void part_folder_init(PartFolder *folder, const char *name, int count)
{
    *folder = (PartFolder){{count, NULL, open_part, create_part, publish_part, folder, false},
                           .name = name};
}

void part_folder_close(PartFolder *folder)
{
    if (folder->writing)
        output_file_discard(&folder->written);
    folder->writing = false;
}

/* One name of each of two counts, as far as there are. */
typedef struct Census {
    int counts[2], kinds;
    PartName names[2];
} Census;

static void note_entry(void *opaque, const char *entry)
{
    Census *census = opaque;
    const int count = part_folder_count_in(entry);
    if (count < 0 || census->kinds == 2 || (census->kinds && count == census->counts[0]))
        return;
    snprintf(census->names[census->kinds].text, sizeof(PartName), "%s", entry);
    census->counts[census->kinds++] = count;
}

bool part_folder_find(PartFolder *folder, const char *name)
{
    Census census = {0};
    if (!folder_visit(name, note_entry, &census))
        return message_fail(name, strerror(errno));
    if (!census.kinds)
        return message_fail(name, "there is no part in this folder");
    if (census.kinds > 1) {
        message_format(MEDIA_ERROR, name, "%s and %s are parts of two jobs; remove those of one",
                       census.names[0].text, census.names[1].text);
        return false;
    }
    part_folder_init(folder, name, census.counts[0]);
    return true;
}
