#include "src/media/analysis/sheet.h"

#include <math.h>
#include <string.h>

#include <libavutil/common.h>

#include "src/media/pixels/pixels.h"

enum {
    CROP_SIDE = 240,
    PANEL_SIDE = 480, /* at most; a sample becomes a whole number of pixels */
    MOST_COLUMNS = 4,
    MOST_STRETCH = 4, /* of samples that are not square */
    GAP = 6,
    GLYPH_COLUMNS = 6, /* with the space after it */
    GLYPH_ROWS = 9,
    TEXT_SCALE = 2,
    LABEL_HEIGHT = GLYPH_ROWS * TEXT_SCALE + 2 * GAP,
    BACKGROUND = 24,
    DETAIL_STEP = 4,
};

/* By row, from the top. The last two are for tails. */
static const char *const glyphs[128] = {
    ['0'] = ".###. #...# #..## #.#.# ##..# #...# .###.",
    ['1'] = "..#.. .##.. ..#.. ..#.. ..#.. ..#.. .###.",
    ['2'] = ".###. #...# ....# ...#. ..#.. .#... #####",
    ['3'] = "####. ....# ....# .###. ....# ....# ####.",
    ['4'] = "#..#. #..#. #..#. ##### ...#. ...#. ...#.",
    ['5'] = "##### #.... ####. ....# ....# #...# .###.",
    ['6'] = ".###. #.... #.... ####. #...# #...# .###.",
    ['7'] = "##### ....# ...#. ...#. ..#.. ..#.. ..#..",
    ['8'] = ".###. #...# #...# .###. #...# #...# .###.",
    ['9'] = ".###. #...# #...# .#### ....# ....# .###.",
    ['.'] = "..... ..... ..... ..... ..... .##.. .##..",
    ['-'] = "..... ..... ..... ..... .###. ..... .....",
    ['a'] = "..... ..... .###. ....# .#### #...# .####",
    ['c'] = "..... ..... .#### #.... #.... #.... .####",
    ['d'] = "....# ....# .#### #...# #...# #...# .####",
    ['e'] = "..... ..... .###. #...# ##### #.... .####",
    ['f'] = "..### .#... ####. .#... .#... .#... .#...",
    ['i'] = "..#.. ..... .##.. ..#.. ..#.. ..#.. .###.",
    ['l'] = ".##.. ..#.. ..#.. ..#.. ..#.. ..#.. ...##",
    ['m'] = "..... ..... ####. #.#.# #.#.# #.#.# #.#.#",
    ['o'] = "..... ..... .###. #...# #...# #...# .###.",
    ['p'] = "..... ..... ####. #...# #...# #...# ####. #.... #....",
    ['r'] = "..... ..... #.### ##... #.... #.... #....",
    ['s'] = "..... ..... .#### #.... .###. ....# ####.",
    ['t'] = ".#... .#... ####. .#... .#... .#... ..###",
    ['u'] = "..... ..... #...# #...# #...# #...# .####",
    ['v'] = "..... ..... #...# #...# #...# .#.#. ..#..",
    ['w'] = "..... ..... #...# #...# #.#.# #.#.# .#.#.",
    ['y'] = "..... ..... #...# #...# #...# #...# .#### ....# .###.",
};

Area sheet_area_at(const AVFrame *frame, int x, int y)
{
    const int width = FFMIN(CROP_SIDE, frame->width), height = FFMIN(CROP_SIDE, frame->height);
    return (Area){av_clip(x - width / 2, 0, frame->width - width),
                  av_clip(y - height / 2, 0, frame->height - height), width, height};
}

static const uint8_t *pixel_at(const AVFrame *frame, int x, int y)
{
    return frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + 4 * x;
}

/* Judged by green. Roots keep one edge from outweighing a fine texture. */
static double interest_of(const AVFrame *source, const AVFrame *result, Area area)
{
    double noise = 0, detail = 0;
    for (int y = area.top; y + DETAIL_STEP < area.top + area.height; y += DETAIL_STEP) {
        for (int x = area.left; x + DETAIL_STEP < area.left + area.width; x += DETAIL_STEP) {
            const int own = pixel_at(result, x, y)[1];
            noise += FFABS(pixel_at(source, x, y)[1] - own);
            detail += sqrt(FFABS(pixel_at(result, x + DETAIL_STEP, y)[1] - own) +
                           FFABS(pixel_at(result, x, y + DETAIL_STEP)[1] - own));
        }
    }
    return noise * sqrt(detail + 1);
}

Area sheet_choose_area(const AVFrame *source, const AVFrame *result)
{
    Area best = sheet_area_at(source, source->width / 2, source->height / 2);
    double most = interest_of(source, result, best);
    for (int y = 0; y < source->height; y += CROP_SIDE / 4) {
        for (int x = 0; x < source->width; x += CROP_SIDE / 4) {
            const Area area = sheet_area_at(source, x, y);
            const double interest = interest_of(source, result, area);
            if (interest > most) {
                best = area;
                most = interest;
            }
        }
    }
    return best;
}

/* `corner` is a pixel of the sheet. */
static void draw_label(uint8_t *corner, ptrdiff_t stride, const char *text)
{
    for (; *text; text++, corner += 3 * GLYPH_COLUMNS * TEXT_SCALE) {
        const char *glyph = glyphs[*text & 127];
        for (int dot = 0; glyph && glyph[dot]; dot++)
            for (int y = 0; glyph[dot] == '#' && y < TEXT_SCALE; y++)
                memset(corner + (dot / GLYPH_COLUMNS * TEXT_SCALE + y) * stride +
                           3 * TEXT_SCALE * (dot % GLYPH_COLUMNS),
                       UINT8_MAX, 3 * TEXT_SCALE);
    }
}

static void draw_crop(uint8_t *corner, ptrdiff_t stride, const AVFrame *frame, Area area, int width,
                      int zoom)
{
    for (int y = 0; y < area.height * zoom; y++)
        for (int x = 0; x < width; x++)
            memcpy(corner + y * stride + 3 * x,
                   pixel_at(frame, area.left + x * area.width / width, area.top + y / zoom), 3);
}

AVFrame *sheet_draw(const Panel *panels, int count, Area area)
{
    const int zoom = PANEL_SIDE / FFMAX(area.width, area.height);
    const int rows = (count + MOST_COLUMNS - 1) / MOST_COLUMNS, columns = (count + rows - 1) / rows;
    const AVRational aspect = panels->frame->sample_aspect_ratio;
    const double stretch =
        aspect.num ? av_clipd(av_q2d(aspect), 1. / MOST_STRETCH, MOST_STRETCH) : 1;
    const int width = (int)ceil(area.width * zoom * stretch);
    int across = width;
    for (int i = 0; i < count; i++)
        across = FFMAX(across, (int)strlen(panels[i].label) * GLYPH_COLUMNS * TEXT_SCALE);
    across += GAP;
    const int down = LABEL_HEIGHT + area.height * zoom;

    AVFrame *sheet =
        pixels_blank_frame(AV_PIX_FMT_RGB24, columns * across + GAP, rows * down + GAP);
    if (!sheet)
        return NULL;
    const ptrdiff_t stride = sheet->linesize[0];
    memset(sheet->data[0], BACKGROUND, stride * sheet->height);
    for (int i = 0; i < count; i++) {
        uint8_t *corner =
            sheet->data[0] + i / columns * down * stride + 3 * (GAP + i % columns * across);
        draw_label(corner + GAP * stride, stride, panels[i].label);
        draw_crop(corner + LABEL_HEIGHT * stride, stride, panels[i].frame, area, width, zoom);
    }
    return sheet;
}
