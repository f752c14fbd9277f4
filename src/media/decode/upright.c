#include "src/media/decode/upright.h"

#include <stdlib.h>

#include "src/media/decode/decode.h"
#include "src/media/demux/labels.h"
#include "src/media/pixels/reshape.h"

/* A mask that was saved as JPEG or video is not quite black or white. */
#define MASK_SLACK 6

int upright_convert(const Input *input, AVFrame *frame)
{
    const PictureFormat source = pixels_picture_of(frame);
    const PictureFormat picture = pixels_convert(&source, AV_PIX_FMT_RGBA);
    Reshape reshape = {.crop = labels_crop(input), .turn = labels_turn(input)};
    int ret = converter_bring_to(&reshape.scaler, frame, &picture);
    if (ret >= 0)
        ret = reshape_turn(&reshape, frame);
    reshape_close(&reshape);
    return ret;
}

static int fill_mask(MediaMask *mask, const AVFrame *frame)
{
    *mask = (MediaMask){frame->width, frame->height, malloc((size_t)frame->width * frame->height)};
    uint8_t *sample = mask->samples;
    for (int y = 0; sample && y < frame->height; y++) {
        const uint8_t *pixel = frame->data[0] + (ptrdiff_t)y * frame->linesize[0];
        for (int x = 0; x < frame->width; x++, pixel += 4) {
            const int level = (pixel[0] + 2 * pixel[1] + pixel[2]) * pixel[3] / (4 * UINT8_MAX);
            *sample++ = level < MASK_SLACK ? 0 : level > UINT8_MAX - MASK_SLACK ? UINT8_MAX : level;
        }
    }
    return sample ? 0 : AVERROR(ENOMEM);
}

bool media_load_mask(MediaMask *mask, const MediaFile *file)
{
    Input input = {0};
    int ret = input_open(&input, &(MediaJob){.input = *file, .threads = 1});
    if (ret >= 0 && (ret = upright_convert(&input, input.early_frame)) >= 0)
        ret = fill_mask(mask, input.early_frame);
    if (ret < 0)
        report_failure(file->name, "cannot read the mask", ret);
    input_close(&input);
    return ret >= 0;
}
