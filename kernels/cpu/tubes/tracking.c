#include "kernels/cpu/fixed.h"
#include "kernels/cpu/tubes/dsp.h"

static int sample_at(const void *samples, ptrdiff_t stride, int depth, int x, int y)
{
    const int sample = row_sample((const uint8_t *)samples + y * stride, sample_element(depth), x);
    return imin(sample, (1 << depth) - 1);
}

static int byte_at(const void *samples, ptrdiff_t stride, int depth, int x, int y)
{
    return sample_at(samples, stride, depth, x, y) >> (depth - 8);
}

static void cell_means(uint16_t *out, const void *samples, ptrdiff_t stride, int depth, int count)
{
    for (int cell = 0; cell < count; cell++) {
        int sum = 0;
        for (int y = 0; y < BLOCK; y++)
            for (int x = 0; x < BLOCK; x++)
                sum += sample_at(samples, stride, depth, cell * BLOCK + x, y);
        out[cell] = (uint16_t)(sum >> (depth - 8));
    }
}

static int template_index(int x, int y)
{
    return template_row(iclip(y, 0, BLOCK - 1)) * BLOCK + iclip(x, 0, BLOCK - 1);
}

/* A change of brightness must not pass for a move along the block's mean slope. */
static void centre(int16_t slopes[BLOCK_AREA])
{
    int sum = 0;
    for (int i = 0; i < BLOCK_AREA; i++)
        sum += slopes[i];
    for (int i = 0; i < BLOCK_AREA; i++)
        slopes[i] = (int16_t)(slopes[i] - round_shift(sum, 6));
}

static void load_template(Template *out, const void *samples, ptrdiff_t stride, int depth)
{
    int bytes[BLOCK_AREA];
    for (int y = 0; y < BLOCK; y++)
        for (int x = 0; x < BLOCK; x++)
            bytes[template_index(x, y)] = byte_at(samples, stride, depth, x, y);
    for (int y = 0; y < BLOCK; y++) {
        for (int x = 0; x < BLOCK; x++) {
            const int i = template_index(x, y);
            out->samples[i] = (int16_t)(16 * bytes[i]);
            out->slope_x[i] =
                (int16_t)(bytes[template_index(x + 1, y)] - bytes[template_index(x - 1, y)]);
            out->slope_y[i] =
                (int16_t)(bytes[template_index(x, y + 1)] - bytes[template_index(x, y - 1)]);
        }
    }
    centre(out->slope_x);
    centre(out->slope_y);
    out->xx = out->xy = out->yy = 0;
    for (int i = 0; i < BLOCK_AREA; i++) {
        out->xx += out->slope_x[i] * out->slope_x[i];
        out->xy += out->slope_x[i] * out->slope_y[i];
        out->yy += out->slope_y[i] * out->slope_y[i];
    }
}

static void compare(Comparison *out, const Template *template, const void *samples,
                    ptrdiff_t stride, int depth, int right, int down)
{
    int rows[BLOCK + 1][BLOCK];
    for (int y = 0; y <= BLOCK; y++)
        for (int x = 0; x < BLOCK; x++)
            rows[y][x] = (16 - right) * byte_at(samples, stride, depth, x, y) +
                         right * byte_at(samples, stride, depth, x + 1, y);

    Comparison sums = {0};
    for (int y = 0; y < BLOCK; y++) {
        for (int x = 0, i = template_index(0, y); x < BLOCK; x++, i++) {
            const int difference = template->samples[i] - rows[y][x] -
                                   round_shift((rows[y + 1][x] - rows[y][x]) * down, 4);
            sums.squares += difference * difference;
            sums.sum += difference;
            sums.along_x += difference * template->slope_x[i];
            sums.along_y += difference * template->slope_y[i];
        }
    }
    *out = sums;
}

void dsp_init_tracking_c(Dsp *dsp)
{
    dsp->cell_means = cell_means;
    dsp->load_template = load_template;
    dsp->compare = compare;
}
