#include "src/cli/console/analysis.h"

#include <inttypes.h>
#include <math.h>

#include "src/cli/console/escape.h"

static const char plane_names[AVD_MAX_PLANES] = {'Y', 'U', 'V'};

/* Less than these is not worth a word. A few specks may be picture. */
#define LEAST_DUSTY_SHARE 0.25f
#define LEAST_HOT_PIXELS  1
#define LEAST_FLICKER     0.005f

static void print_json_plane(FILE *out, int plane, const avd_noise *noise)
{
    fprintf(out, "{\"plane\":\"%c\",\"sigma\":%.3f,\"coarseness\":%.3f,\"persistence\":%.3f",
            plane_names[plane], noise->sigma, noise->coarseness, noise->persistence);
    for (int bin = 0; bin < AVD_BRIGHTNESS_BINS; bin++) {
        fputs(bin ? "," : ",\"by_brightness\":[", out);
        if (noise->by_brightness[bin] < 0)
            fputs("null", out);
        else
            fprintf(out, "%.3f", noise->by_brightness[bin]);
    }
    fputs("]}", out);
}

static void print_json(FILE *out, const MediaScene *scene)
{
    fprintf(out,
            "{\"first_frame\":%" PRId64 ",\"frames\":%" PRId64 ",\"start\":%.6f,\"duration\":%.6f",
            scene->first_frame, scene->frames, scene->start, scene->duration);
    for (int p = 0; p < scene->planes; p++) {
        fputs(p ? "," : ",\"noise\":[", out);
        print_json_plane(out, p, &scene->noise[p]);
    }
    for (int i = 0; i < MEDIA_PLACES * MEDIA_PLACES; i++)
        fprintf(out, "%s%.2f",
                !i                 ? "],\"by_place\":[["
                : i % MEDIA_PLACES ? ","
                                   : "],[",
                scene->by_place[i / MEDIA_PLACES][i % MEDIA_PLACES]);
    fprintf(out, "]],\"specks\":%.2f,\"hot_pixels\":%.2f,\"flicker\":%.4f}", scene->specks,
            scene->hot_pixels, scene->flicker);
}

/* Only where one part of the picture has much more noise than another. */
static void print_unevenness(FILE *out, int indent, const MediaScene *scene)
{
    float least = INFINITY, most = 0;
    for (int i = 0; i < MEDIA_PLACES * MEDIA_PLACES; i++) {
        least = fminf(least, scene->by_place[i / MEDIA_PLACES][i % MEDIA_PLACES]);
        most = fmaxf(most, scene->by_place[i / MEDIA_PLACES][i % MEDIA_PLACES]);
    }
    if (most > 2 * least + 1)
        fprintf(out, "%*s  Y runs from %.1f to %.1f across the picture; see --show map\n", indent,
                "", least, most);
}

static void print_defects(FILE *out, int indent, const MediaScene *scene)
{
    if (scene->dusty_share >= LEAST_DUSTY_SHARE)
        fprintf(out, "%*s  Dust or dropouts, %.1f a frame; try --dust\n", indent, "",
                scene->specks);
    if (scene->hot_pixels >= LEAST_HOT_PIXELS)
        fprintf(out, "%*s  Hot pixels, %.0f in all; try --dust\n", indent, "", scene->hot_pixels);
    if (scene->flicker >= LEAST_FLICKER)
        fprintf(out, "%*s  Flicker of %.1f%%; try --deflicker\n", indent, "", 100 * scene->flicker);
}

static void print_rows(FILE *out, const char *label, const MediaScene *scene)
{
    const long long ms = llround(1000 * scene->start);
    char lead[96];
    const int width =
        snprintf(lead, sizeof(lead), "%5s %2lld:%02lld:%02lld.%03lld %7" PRId64, label,
                 ms / 3600000, ms / 60000 % 60, ms / 1000 % 60, ms % 1000, scene->frames);
    for (int p = 0; p < scene->planes; p++) {
        const avd_noise *noise = &scene->noise[p];
        fprintf(out, "%*s  %c %6.2f %10.2f %11.2f ", width, p ? "" : lead, plane_names[p],
                noise->sigma, noise->coarseness, noise->persistence);
        for (int bin = 0; bin < AVD_BRIGHTNESS_BINS; bin++) {
            if (noise->by_brightness[bin] < 0)
                fputs("    -", out);
            else
                fprintf(out, " %4.1f", noise->by_brightness[bin]);
        }
        fputc('\n', out);
    }
    print_unevenness(out, width, scene);
    print_defects(out, width, scene);
}

static void begin(const Analysis *analysis)
{
    if (analysis->json) {
        fputs("{\"input\":", analysis->out);
        escape_json(analysis->out, analysis->input);
        fputs(",\"scenes\":[", analysis->out);
        return;
    }
    if (analysis->among_others) {
        escape_plain(analysis->out, analysis->input);
        fputs(":\n", analysis->out);
    }
    fputs(
        "Scene        Start  Frames     Sigma Coarseness Persistence  Sigma from black to white\n",
        analysis->out);
}

static const char *json_break(const Analysis *analysis)
{
    return analysis->among_others ? "" : "\n";
}

void analysis_add(Analysis *analysis, const MediaScene *scene)
{
    if (!analysis->scenes++)
        begin(analysis);
    if (analysis->json) {
        fprintf(analysis->out, "%s%s", analysis->scenes > 1 ? "," : "", json_break(analysis));
        print_json(analysis->out, scene);
    } else {
        char label[24];
        snprintf(label, sizeof(label), "%" PRId64, analysis->scenes);
        print_rows(analysis->out, label, scene);
    }
}

void analysis_end(const Analysis *analysis, const MediaScene *whole)
{
    if (whole && analysis->json) {
        fprintf(analysis->out, "%s],\"all\":", json_break(analysis));
        print_json(analysis->out, whole);
        fputc('}', analysis->out);
    } else if (whole && analysis->scenes > 1) {
        print_rows(analysis->out, "all", whole);
    }
    if (analysis->scenes && (analysis->json || analysis->among_others))
        fputc('\n', analysis->out);
}
