/* `yoke video` */
#include "common/flags.h"
#include "common/output.h"
#include "video/pipeline.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

static const char HELP[] =
    "usage: yoke video REFERENCE DISTORTED [OPTIONS]\n"
    "       yoke video CLIP-or-FOLDER [OPTIONS]\n"
    "       yoke video --manifest PAIRS.csv [OPTIONS]\n"
    "\n"
    "Scores clips against their references, or on their own.\n"
    "\n"
    "  --manifest FILE    a table with the columns reference and distorted; paths start at its "
    "folder\n"
    "  --metrics LIST     with a reference: psnr, ssim (these two by default), gssim, msssim\n"
    "                     with or without: siti, blockiness, blur, frozen, black (all, by "
    "default,\n"
    "                     if there is none)\n"
    "  --json             print one line of JSON for each clip, in place of the table\n"
    "  --out FILE         also write the results as .csv, .jsonl or .html; may be repeated\n"
    "  --frames FILE      write each frame's scores and partner, as .jsonl or else as CSV\n"
    "  --piece SECONDS    the work in each piece of a long clip (0.05); 0 cuts at every key frame\n"
    "  --journal FILE     keep finished work there, and skip it when run again\n" LAUNCH_FLAGS_HELP
    "\n"
    "A clip that cannot be read gets a row with the cause, and the exit status is then 1.\n";

struct request {
    const char *manifest, *metric_list, *frames;
    text_list clips, outs;
    bool json;
    unsigned metrics; /* 0 for the defaults */
    double piece_s;
};

static bool read_metrics(struct request *request, struct yoke_status *status)
{
    static const char *const NAMES[] = {"psnr",       "ssim", "gssim",  "msssim", "siti",
                                        "blockiness", "blur", "frozen", "black"};
    for (const char *at = request->metric_list; *(at += strspn(at, ",; "));) {
        size_t length = strcspn(at, ",; ");
        int bit = 0;
        while (bit < COUNT(NAMES) &&
               (strlen(NAMES[bit]) != length || strncasecmp(at, NAMES[bit], length) != 0))
            bit++;
        if (bit == COUNT(NAMES))
            return status_fail(status,
                               "'%.*s' is not a metric; use psnr, ssim, gssim, msssim, siti, "
                               "blockiness, blur, frozen or black",
                               (int)MIN(length, 99), at);
        request->metrics |= 1U << bit;
        at += length;
    }
    return request->metrics || status_fail(status, "--metrics names none");
}

/* FORMAT_TABLE stands for none. */
static enum format format_of(const char *path)
{
    return has_extension(path, ".csv")                                     ? FORMAT_CSV
           : has_extension(path, ".jsonl") || has_extension(path, ".json") ? FORMAT_JSON
           : has_extension(path, ".html") || has_extension(path, ".htm")   ? FORMAT_PAGE
                                                                           : FORMAT_TABLE;
}

static bool check(struct request *request, struct yoke_status *status)
{
    if (request->manifest ? request->clips.count
                          : request->clips.count < 1 || request->clips.count > 2)
        return status_fail(
            status, "give two clips, one clip, a folder or --manifest; see 'yoke video --help'");
    for (int i = 0; i < request->clips.count; i++)
        if (!*request->clips.items[i])
            return status_fail(status, "a clip's name is empty");
    for (int i = 0; i < request->outs.count; i++)
        if (format_of(request->outs.items[i]) == FORMAT_TABLE)
            return status_fail(status, "--out '%.300s' must end in .csv, .jsonl or .html",
                               request->outs.items[i]);
    if (request->metric_list && !read_metrics(request, status))
        return false;
    return request->clips.count != 1 || !(request->metrics & PAIR_METRICS) ||
           status_fail(
               status,
               "psnr, ssim, gssim and msssim need a reference; give two clips or --manifest");
}

static bool find_inputs(struct arena *arena, const struct request *request, input_list *inputs,
                        struct yoke_status *status)
{
    const char **clips = request->clips.items;
    struct stat about;
    if (request->manifest)
        return inputs_in_manifest(arena, request->manifest, inputs, status);
    if (request->clips.count == 2)
        PUSH(arena, *inputs, input_of(arena, NULL, clips[0], clips[1]));
    else if (stat(clips[0], &about) == 0 && S_ISDIR(about.st_mode))
        return inputs_in_folder(arena, clips[0], inputs, status);
    else
        PUSH(arena, *inputs, input_of(arena, NULL, NULL, clips[0]));
    return true;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat about;
    return path && stat(path, &about) == 0 && about.st_dev == file->st_dev &&
           about.st_ino == file->st_ino;
}

static bool may_write(const char *path, const struct request *request, const input_list *inputs,
                      struct yoke_status *status)
{
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode)) {
        bool is_input = is_file(request->manifest, &file);
        for (const struct input *input = inputs->items; input < inputs->items + inputs->count;
             input++)
            is_input |=
                is_file(input->paths[REFERENCE], &file) || is_file(input->paths[DISTORTED], &file);
        if (is_input)
            return status_fail(status, "'%.300s' is an input, and would be overwritten", path);
    }
    return output_probe(path, status);
}

/* The first sink is standard output, and has no path. */
static bool open_sinks(struct errand *errand, const struct request *request, const text_list *paths,
                       struct output *outputs, struct yoke_status *status)
{
    struct sink model = {.file = stdout, .format = request->json ? FORMAT_JSON : FORMAT_TABLE};
    for (int i = 0; i < errand->inputs.count; i++) {
        bool has_reference = errand->inputs.items[i].names[REFERENCE];
        model.has_references |= has_reference;
        model.metrics |= has_reference ? errand->pair_metrics : errand->lone_metrics;
    }
    errand->sinks[0] = model;
    for (int i = 0; i < paths->count; i++) {
        for (int earlier = 0; earlier < i; earlier++)
            if (same_text(paths->items[earlier], paths->items[i]))
                return status_fail(status, "'%.300s' is named for two outputs", paths->items[i]);
        if (!may_write(paths->items[i], request, &errand->inputs, status))
            return false;
    }
    for (int i = 0; i < paths->count; i++) {
        if (!output_open(&outputs[i], paths->items[i], status))
            return false;
        model.file = outputs[i].file;
        model.takes_frames = i == request->outs.count;
        model.format = format_of(paths->items[i]);
        if (model.takes_frames && model.format != FORMAT_JSON)
            model.format = FORMAT_CSV;
        errand->sinks[i + 1] = model;
    }
    for (int i = 0; i < errand->sink_count; i++)
        sink_start(&errand->sinks[i]);
    return true;
}

static bool carry_out(struct arena *arena, const struct request *request,
                      struct yoke_status *status)
{
    unsigned lone_metrics = request->metrics & LONE_METRICS;
    text_list paths = request->outs;
    if (request->frames)
        PUSH(arena, paths, request->frames);
    struct output *outputs = NEW_ARRAY(arena, struct output, paths.count + 1);
    struct errand errand = {.pair_metrics = request->metrics ? request->metrics : PSNR | SSIM,
                            .lone_metrics = lone_metrics ? lone_metrics : LONE_METRICS,
                            .piece_s = request->piece_s,
                            .sinks = NEW_ARRAY(arena, struct sink, paths.count + 1),
                            .sink_count = paths.count + 1};
    if (!find_inputs(arena, request, &errand.inputs, status) ||
        !open_sinks(&errand, request, &paths, outputs, status))
        return false;
    int failures = run_pipeline(&errand, status);
    bool is_written = failures >= 0;
    for (int i = 0; failures >= 0 && i < paths.count; i++)
        is_written &= sink_end(&errand.sinks[i + 1], status) && output_close(&outputs[i], status);
    if (is_written && (fflush(stdout) != 0 || ferror(stdout)))
        return status_fail(status, "cannot write to standard output");
    return is_written && (!failures || status_fail(status, "%d of %d could not be scored", failures,
                                                   errand.inputs.count));
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct request request = {.piece_s = 0.05};
    const struct flag flags[] = {{"manifest", .text = &request.manifest},
                                 {"metrics", .text = &request.metric_list},
                                 {"json", .on = &request.json},
                                 {"out", .texts = &request.outs},
                                 {"frames", .text = &request.frames},
                                 {"piece", .real = &request.piece_s, .most = 1e9},
                                 {0}};
    struct yoke_status status;
    int outcome =
        flags_read(&arena, &(struct usage){"video", HELP, flags, &request.clips}, argc, argv);
    if (outcome == FLAGS_READ) {
        outcome = !check(&request, &status)              ? EXIT_MISUSE
                  : carry_out(&arena, &request, &status) ? EXIT_SUCCESS
                                                         : EXIT_FAILURE;
        if (outcome != EXIT_SUCCESS)
            say("%s", status.message);
    }
    arena_free(&arena);
    return outcome;
}
