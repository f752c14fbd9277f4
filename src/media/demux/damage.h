/* Tells a damaged input from a sound one. */
#ifndef SRC_MEDIA_DEMUX_DAMAGE_H
#define SRC_MEDIA_DEMUX_DAMAGE_H

#include "src/media/demux/input.h"

/* Keeps the first sign of damage: a refused size, or libav's complaint, or else `fallback`. */
void damage_note(Input *input, const char *fallback);

/* Some demuxers skip over damage, or stop at it, and tell only the log. */
void damage_note_demuxer_complaint(Input *input);

/* Sees every packet, and then the end, to find out whether the file was cut short. */
void damage_check_packet(Input *input, const AVPacket *packet);
void damage_check_end(Input *input);

/* Whether that has to see the last bytes. */
bool damage_shows_in_tail(const AVInputFormat *format);

/* Fails with a refused size if there is one, since whatever else went wrong follows from it. */
int damage_report_size(const Input *input);

/* Ends a job that has otherwise succeeded, with a warning if there is damage. */
MediaResult damage_conclude(const MediaJob *job, const Complaint *damage, int64_t frames);

#endif
