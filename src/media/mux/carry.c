#include "src/media/mux/carry.h"

#include <errno.h>
#include <unistd.h>

#include <libavutil/avstring.h>

#include "src/media/common/file_io.h"
#include "src/media/common/raw_sound.h"
#include "src/media/demux/labels.h"

/* The copier tells MP4's tracks apart by their IDs. */
static bool has_distinct_tracks(const Input *input)
{
    const AVFormatContext *demuxer = input->demuxer;
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        for (unsigned j = 0; j < i; j++)
            if (demuxer->streams[i]->id && demuxer->streams[i]->id == demuxer->streams[j]->id)
                return false;
    return input->video->id > 0;
}

static bool is_same_kind(const OutputPlan *plan)
{
    const char *named = media_container_for(plan->input->name);
    return named && !strcmp(named, plan->container->name);
}

static bool fits_quicktime(const Encoder *encoder)
{
    const AVOutputFormat *quicktime = av_guess_format("mov", NULL, NULL);
    return quicktime && container_holds_codec(quicktime, encoder->context->codec_id);
}

static const Copier *choose_copier(const OutputPlan *plan)
{
    const Original *original = &plan->input->original;
    const char *name = plan->container->name;
    if (original->copier == &copier_mp4)
        return av_match_name(name, "mp4,mov,ipod,3gp,3g2") && has_distinct_tracks(plan->input)
                   ? original->copier
                   : NULL;
    return av_match_name(name,
                         original->dialect || is_same_kind(plan) ? "matroska,webm" : "matroska")
               ? original->copier
               : NULL;
}

static int release_header(Carry *carry, size_t size)
{
    const OutputPlan *plan = carry->plan;
    const Bytes held = buffer_bytes(&carry->held);
    Buffer out;
    buffer_open(&out);
    int ret = size ? carry->copier->merge_header(&plan->input->original, &carry->remake,
                                                 bytes_at(held, 0, size), &out)
                   : 0;
    buffer_put(&out, bytes_from(held, size));
    if (ret >= 0 && (ret = buffer_error(&out)) >= 0)
        ret = file_io_write(&plan->job->output, (const uint8_t *)out.str, (int)out.len);
    buffer_close(&out);
    carry->holding = false;
    return ret;
}

static int write_to_pipe(void *opaque, CompatWriteByte *data, int size)
{
    Carry *carry = opaque;
    if (!carry->holding)
        return file_io_write(&carry->plan->job->output, data, size);
    buffer_put(&carry->held, (Bytes){data, size});
    const size_t header = carry->copier->header_size(buffer_bytes(&carry->held));
    const int ret = header ? release_header(carry, header) : buffer_error(&carry->held);
    return ret < 0 ? ret : size;
}

static Remake describe_remake(const OutputPlan *plan, const Encoder *encoder)
{
    const Input *input = plan->input;
    const AVFrame *first = input->first_frame;
    const AVCodecContext *video = encoder->context;
    /* A QuickTime file that is named like an MP4 stays what it is, if its codec allows. */
    const bool quicktime = !strcmp(plan->container->name, "mov") ||
                           (is_same_kind(plan) && input->original.copier == &copier_mp4 &&
                            input->original.dialect && fits_quicktime(encoder));
    return (Remake){
        .same_kind = is_same_kind(plan),
        .same_dialect = input->original.dialect == quicktime,
        .quicktime = quicktime,
        .same_codec = video->codec_id == input->decoder->codec_id,
        .same_colours = pixels_plain_twin(video->pix_fmt) == first->format &&
                        video->colorspace == first->colorspace &&
                        video->color_range == first->color_range,
        .same_shape = !(encoder->treatments & TREAT_RESHAPING) &&
                      shape_equal(encoder->shape, shape_of(first)),
        .dolby_vision = encoder->treatments & TREAT_CARRY_DOLBY,
        .cut = input->range.cut,
        .start = input->range.start,
        .end = input->range.cut ? input->range.end : INT64_MAX,
        .timecode = labels_find_tag(input, "timecode"),
    };
}

AVIOContext *carry_open(Carry *carry, const OutputPlan *plan, const Encoder *encoder)
{
    const MediaFile *file = &plan->job->output;
    carry->plan = plan;
    carry->copier = choose_copier(plan);
    carry->remake = describe_remake(plan, encoder);
    carry->holding = carry->copier && !file_io_is_seekable(file->fd, true);
    buffer_open(&carry->held);
    return carry->holding ? file_io_create(carry, (FileCalls){.write = write_to_pipe})
                          : file_io_writer(file);
}

void carry_close(Carry *carry)
{
    av_freep(&carry->tracks);
    buffer_close(&carry->held);
}

/* Cameras put QuickTime's raw sound into MP4, which libav's muxer for MP4 does not. */
const char *carry_muxer(const Carry *carry, const Encoder *encoder)
{
    const AVOutputFormat *container = carry->plan->container;
    if (carry->copier != &copier_mp4 || !carry->remake.same_dialect || !fits_quicktime(encoder))
        return container->name;
    const AVFormatContext *demuxer = carry->plan->input->demuxer;
    bool needed = carry->remake.quicktime;
    for (unsigned i = 0; i < demuxer->nb_streams; i++)
        needed |= recoder_sample_bytes(demuxer->streams[i]->codecpar) &&
                  !container_knows_tag(container, demuxer->streams[i]->codecpar);
    return needed ? "mov" : container->name;
}

int carry_note_tracks(Carry *carry, const Layout *layout)
{
    const Input *input = layout->input;
    if (!(carry->tracks = av_calloc(layout->muxer->nb_streams, sizeof(*carry->tracks))))
        return AVERROR(ENOMEM);
    carry->remake.tracks = carry->tracks;
    carry->remake.track_count = (int)layout->muxer->nb_streams;
    for (unsigned i = 0; carry->copier && i < input->demuxer->nb_streams; i++) {
        const AVStream *source = input->demuxer->streams[i];
        const Route *route = &layout->routes[i];
        if (!route->stream)
            continue;
        carry->tracks[route->stream->index] = (MadeTrack){
            route->stream->id = labels_track_key(input, source),
            source == input->video         ? TRACK_DENOISED
            : route->form == FORM_STAND_IN ? TRACK_STAND_IN
            : route->recoder               ? TRACK_CONVERTED
                                           : TRACK_COPIED,
        };
    }
    return 0;
}

int carry_start(Carry *carry, AVFormatContext *muxer, AVDictionary **options, int64_t shift)
{
    if (!carry->copier)
        return 0;
    carry->remake.cut |= shift != 0;
    carry->remake.start -= 1000 * shift;
    const int64_t room = carry->copier->room(&carry->plan->input->original);
    if (carry->copier == &copier_matroska) {
        muxer->metadata_header_padding = (int)room;
        return 0;
    }
    for (int64_t i = 0; !carry->holding && i < room; i++)
        avio_w8(muxer->pb, 0);
    /* The index of fragments at the end would not know that the header has grown. */
    const int ret = carry->holding ? av_dict_set(options, "movflags", "+skip_trailer", 0) : 0;
    return ret < 0 ? ret : av_dict_set(options, "use_stream_ids_as_track_ids", "1", 0);
}

static int rewrite(const Carry *carry, AVIOContext *io, const MediaFile *made)
{
    FileView view = {0};
    int64_t size = file_view_open(&view, made, true);
    if (size >= 0)
        size = carry->copier->rewrite(&carry->plan->input->original, &carry->remake, &view, io);
    file_view_close(&view);
    if (size >= 0)
        size = avio_seek(io, size, SEEK_SET);
    avio_flush(io);
    if (size < 0)
        return (int)size;
    return ftruncate(carry->plan->job->output.fd, size) ? AVERROR(errno) : 0;
}

int carry_finish(Carry *carry, AVIOContext *io, const MediaFile *made)
{
    if (!carry->copier)
        return 0;
    avio_flush(io);
    if (io->seekable)
        return made ? rewrite(carry, io, made) : 0;
    int ret = carry->holding ? release_header(carry, 0) : 0;
    if (ret >= 0)
        ret = carry->copier->append(&carry->plan->input->original, &carry->remake, io);
    avio_flush(io);
    return ret;
}
