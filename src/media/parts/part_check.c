#include "src/media/parts/part_check.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static int read_facts(CheckedPart *part, PartFile *file, const char *remedy)
{
    int ret = part_file_start_reading(file, true);
    if (ret >= 0)
        ret = part_facts_read(&part->facts, file);
    if (ret == PART_TOO_NEW)
        return report_error(part->name,
                            "a later avdenoise made this part, in format %" PRIu32
                            " where this one reads up to %d; use that version",
                            file->version, PART_VERSION);
    if (ret == PART_DAMAGED)
        return PART_IS_DAMAGED;
    return ret < 0 ? report_error(part->name, "%s%s", av_err2str(ret), remedy) : PART_IS_SOUND;
}

static int check_identity(const CheckedPart *part, const PartIdentity *expected,
                          Fingerprints *prints, const char *remedy)
{
    const PartIdentity *found = &part->facts.identity;
    const AVPacket *read = part->facts.prints;
    int same = !strcmp(found->input, expected->input);
    if (same && read && (same = fingerprints_match(prints, (Bytes){read->data, read->size})) < 0)
        return report_error(prints->job->input.name, "%s", av_err2str(same));
    if (same && (!expected->settings || !strcmp(found->settings, expected->settings)))
        return PART_IS_SOUND;
    if (!remedy)
        return PART_IS_FOREIGN;
    if (!same)
        return report_error(part->name, "this part was made from another input%s", remedy);
    return report_error(part->name,
                        "this part was made with other settings (%.160s in place of %.160s)%s",
                        found->settings, expected->settings, remedy);
}

/* Whether the part is the job's and seems sound. Anything else has to be verified to be believed.
 */
static bool skim(CheckedPart *part, const MediaParts *parts, int index,
                 const PartIdentity *identity, Fingerprints *prints)
{
    PartFile file = {0};
    if (!parts->open(parts->opaque, index, &file.file))
        return false;
    *part = (CheckedPart){.name = file.file.name};
    const bool fits = part_file_start_reading(&file, false) >= 0 &&
                      part_facts_read(&part->facts, &file) >= 0 &&
                      part->facts.place.index == index && part->facts.place.count == parts->count &&
                      check_identity(part, identity, prints, NULL) == PART_IS_SOUND;
    part_file_close(&file);
    close(file.file.fd);
    if (!fits)
        part_facts_free(&part->facts);
    return fits;
}

bool part_is_damaged(const MediaParts *parts, int index, bool *exists)
{
    PartFile file = {0};
    PartFacts facts = {0};
    if (!(*exists = parts->open(parts->opaque, index, &file.file)))
        return false;
    int ret = part_file_start_reading(&file, true);
    if (ret >= 0)
        ret = part_facts_read(&facts, &file);
    part_facts_free(&facts);
    part_file_close(&file);
    close(file.file.fd);
    return ret == PART_DAMAGED;
}

int part_check(CheckedPart *part, const MediaParts *parts, int index, const PartIdentity *identity,
               Fingerprints *prints, const char *remedy)
{
    if (parts->skimmed && skim(part, parts, index, identity, prints))
        return PART_IS_SOUND;
    PartFile file = {0};
    const int error = parts->open(parts->opaque, index, &file.file) ? 0 : errno;
    *part = (CheckedPart){.name = file.file.name};
    if (error)
        return error == ENOENT ? PART_IS_MISSING : report_error(part->name, "%s", strerror(error));

    const int state = read_facts(part, &file, remedy ? remedy : "");
    part_file_close(&file);
    close(file.file.fd);
    if (state != PART_IS_SOUND)
        return state;
    const PartPlace *place = &part->facts.place;
    if (place->index != index || place->count != parts->count)
        return report_error(part->name, "this is part %" PRId64 " under another's name%s",
                            place->index, remedy ? remedy : "");
    return check_identity(part, identity, prints, remedy);
}
