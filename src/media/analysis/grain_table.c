#include "src/media/analysis/grain_table.h"

#include <inttypes.h>

#include "src/media/analysis/grain_fit.h"

enum {
    SEED = 0x6a5d, /* any but 0, in which AV1's shift register would stay */
};

/* The weights of chroma and luma and an offset, each with AV1's bias: 0, 1 and 0. */
#define INDEXED_BY_LUMA "128 192 256"

static const char *const plane_names[GRAIN_PLANES] = {"Y", "Cb", "Cr"};

void grain_table_begin(AVIOContext *io)
{
    avio_printf(io, "filmgrn1\n");
}

static void write_points(AVIOContext *io, const GrainModel *model, int index)
{
    const GrainPlane *plane = &model->planes[index];
    avio_printf(io, "\ts%s %d", plane_names[index], plane->point_count);
    for (int i = 0; i < plane->point_count; i++)
        avio_printf(io, " %d %d", plane->points[i].level, plane->points[i].scaling);
    avio_printf(io, "\n");
}

static void write_taps(AVIOContext *io, const GrainModel *model, int index)
{
    avio_printf(io, "\tc%s", plane_names[index]);
    for (int i = 0; i < GRAIN_TAPS; i++)
        avio_printf(io, " %d", model->planes[index].taps[i]);
    /* Chroma has one more tap, which would mix in the grain of luma. */
    avio_printf(io, "%s\n", index ? " 0" : "");
}

void grain_table_add(AVIOContext *io, const GrainSegment *segment)
{
    const GrainModel model = grain_fit(&segment->sums);
    /* "Apply" and "update" are always set: readers disagree on what follows if either is not. */
    avio_printf(io, "E %" PRId64 " %" PRId64 " 1 %d 1\n", segment->start, segment->end, SEED);
    /* Chroma has scaling points of its own (0), and the blocks of grain overlap (1). */
    avio_printf(io, "\tp %d %d %d %d 0 1 " INDEXED_BY_LUMA " " INDEXED_BY_LUMA "\n", GRAIN_LAG,
                model.ar_shift, model.grain_scale_shift, model.scaling_shift);
    for (int i = 0; i < GRAIN_PLANES; i++)
        write_points(io, &model, i);
    for (int i = 0; i < GRAIN_PLANES; i++)
        write_taps(io, &model, i);
}
