/* Puts calls into the user's preprocessed text. Each loop's own text stays, to run whenever the
 * launch declines. What is added is C89, and line markers keep the user's numbering. */
#include "compiler/analysis/shape.h"
#include "compiler/emit/emit.h"
#include "compiler/emit/handover.h"

static const char IF_LAST_PART[] = "if (yoke_part + 1 == yoke_parts.count) ";

struct splicer {
    struct writer out;
    const struct unit *unit;
    const char *text;
    size_t copied;
    const char *marker; /* of the directive in hand */
    const char *place;  /* of the loop in hand if it is watched, else null */
    respelling_list respellings;
    int added; /* the first line since the last copy or marker */
};

static void add_raw(struct splicer *splicer, const char *text)
{
    PUSH(splicer->out.arena, splicer->out.lines, text);
    splicer->added = splicer->out.lines.count;
}

static void copy_raw(struct splicer *splicer, size_t offset)
{
    for (int i = 0; i < splicer->respellings.count; i++) {
        const struct respelling *word = &splicer->respellings.items[i];
        if (word->begin < splicer->copied || word->end > offset)
            continue;
        add_raw(splicer, arena_copy(splicer->out.arena, splicer->text + splicer->copied,
                                    word->begin - splicer->copied));
        add_raw(splicer, word->text);
        splicer->copied = word->end;
    }
    add_raw(splicer, arena_copy(splicer->out.arena, splicer->text + splicer->copied,
                                offset - splicer->copied));
    splicer->copied = offset;
}

static void copy_to(struct splicer *splicer, size_t offset)
{
    copy_raw(splicer, offset);
    add_raw(splicer, "\n");
}

/* Debuggers see all that was added as the directive's line. */
static void resume_at(struct splicer *splicer, struct spot spot)
{
    struct writer *out = &splicer->out;
    for (int i = splicer->added; i < out->lines.count; i++)
        out->lines.items[i] = TEXT(out, "%s\n%s", splicer->marker, out->lines.items[i]);
    put(out, "%s", spot.marker);
    splicer->added = out->lines.count;
    splicer->copied = spot.offset;
}

static void declare_call(struct splicer *splicer, const struct site *site)
{
    struct writer *out = &splicer->out;
    const struct kernel *kernel = site->kernel;
    put(out, "{");
    for (int d = 0; d < kernel->dimensions; d++)
        declare_bounds(out, &site->headers[d], d);
    for (int i = 0; i < site->results.count; i++)
        put(out, "%s yoke_result%d;", type_c_name(site->results.items[i].type), i);
    put(out, "union yoke_value yoke_arguments[%d], yoke_sums[%d];",
        kernel->arrays.count + site->shape->scalars.count + 1, kernel->sums.count + 1);
    put(out, "struct yoke_call yoke_call;");
    if (kernel->fatal)
        put(out, "long yoke_fatal = %ldL;", INT64_MAX);
    if (site->in_team)
        put(out, "struct yoke_parts yoke_parts; struct yoke_block yoke_block; long yoke_part;");
    for (int i = 0; i < kernel->arrays.count; i++)
        if (kernel->arrays.items[i]->scratch_bytes)
            put(out, "char %s[%ld] __attribute__((aligned(64)));", kernel->arrays.items[i]->source,
                kernel->arrays.items[i]->scratch_bytes);
}

static void fill_call(struct splicer *splicer, const struct site *site, int index)
{
    struct writer *out = &splicer->out;
    put(out, "yoke_call.loop = yoke_loop_%016lx(%d);", splicer->unit->hash, index);
    put(out, "yoke_call.arguments = yoke_arguments; yoke_call.sums = yoke_sums;");
    put(out, "yoke_call.probed[0] = yoke_call.probed[1] = yoke_call.obstacle = yoke_call.has_rows "
             "= yoke_call.follow_up = 0;");
    put(out, "yoke_call.check = 0; yoke_call.watched = %s; yoke_call.chunk = (%s);",
        splicer->place ? splicer->place : "0", site->chunk ? site->chunk : "0");
    for (int d = 0; d < site->kernel->dimensions; d++)
        put(out, "yoke_call.counts[%d] = yoke_count%d;", d, d);
}

static void declare_counters_at(struct writer *out, const struct site *site, const char *iteration)
{
    for (int d = site->kernel->dimensions - 1; d >= 0; d--) {
        put(out, "%s",
            counter_at(out, site, d,
                       d ? TEXT(out, "(%s %% yoke_count%d)", iteration, d)
                         : TEXT(out, "(%s)", iteration)));
        iteration = TEXT(out, "%s / yoke_count%d", iteration, d);
    }
}

/* The expression has its own pragma's line, on which cc reports a mistake in it. */
static void sample_costs(struct splicer *splicer, const struct site *site)
{
    struct writer *out = &splicer->out;
    if (!site->cost)
        return;
    put(out, "{");
    put(out, "struct yoke_sample *yoke_sample;");
    put(out, "int yoke_samples = yoke_pick_samples(&yoke_call, &yoke_sample);");
    put(out, "for (; yoke_samples > 0; yoke_samples--, yoke_sample++) {");
    declare_counters_at(out, site, "yoke_sample->iteration");
    put(out, "%s\nyoke_sample->cost = (double)(%s);", site->cost_marker, site->cost);
    put(out, "}");
    put(out, "}");
}

/* Runs, as written, the first iteration that would have ended the program. */
static void end_if_fatal(struct splicer *splicer, const struct site *site)
{
    struct writer *out = &splicer->out;
    if (!site->kernel->fatal)
        return;
    put(out, "if (yoke_fatal != %ldL) {", INT64_MAX);
    if (splicer->place)
        put(out, "yoke_settle(%s, \"the loop ends the program\"); {", splicer->place);
    else
        put(out, "{");
    declare_counters_at(out, site, "yoke_fatal");
    put(out, "do {");
    resume_at(splicer, site->body);
    copy_to(splicer, site->body_end);
    put(out, "} while (0);");
    put(out, "__builtin_trap();");
    put(out, "}");
    put(out, "}");
}

/* A short `simd` loop is spared even the setting up. */
static void splice_launch(struct splicer *splicer, const struct site *site, int index)
{
    struct writer *out = &splicer->out;
    const char *count = "yoke_count0";
    for (int d = 1; d < site->kernel->dimensions; d++)
        count = TEXT(out, "%s * yoke_count%d", count, d);
    put(out, "int yoke_ran = yoke_call.follow_up = 0;");
    put(out, "if (%s) {",
        !site->shortest ? "1"
                        : TEXT(out, "(unsigned long)%s >= %d%s", count, site->shortest,
                               splicer->place ? " || yoke_resident" : ""));
    fill_call(splicer, site, index);
    sample_costs(splicer, site);
    if (splicer->place)
        announce_arguments(out, site, splicer->place);
    pass_arguments(out, site);
    pass_sums(out, site->kernel);
    const char *threads = site->is_simd ? "1" : site->threads ? site->threads : "0";
    put(out, "yoke_ran = yoke_launch(&yoke_call, (%s) ? (%s) : 1);",
        site->condition ? site->condition : "1", threads);
    put(out, "}");
    put(out, "if (yoke_ran) {");
    take_results(out, site, "");
    end_if_fatal(splicer, site);
    finish_counters(out, site);
    put(out, "} else");
    resume_at(splicer, site->directive);
    if (site->region) {
        put(out, "#pragma omp parallel for%s", site->region_clauses);
        resume_at(splicer, site->after_directive);
    }
    copy_to(splicer, site->end.offset);
    follow_up(out, site, "");
}

static const char *identity_of(struct writer *out, const struct kernel *kernel)
{
    for (int i = 0; i < kernel->sums.count; i++)
        if (kernel->sums.items[i] != kernel->fatal)
            return TEXT(out, "&%s", kernel->sums.items[i]->source);
    return "0";
}

/* The program's OpenMP deals out parts in place of iterations, and so still does the private
 * copies, the reductions and the barrier. Part N of a static schedule holds the iterations that
 * the original would have given to the same thread. */
static void splice_parts(struct splicer *splicer, const struct site *site, int index)
{
    struct writer *out = &splicer->out;
    fill_call(splicer, site, index);
    put(out, "yoke_cut_parts(&yoke_parts, &yoke_call);");
    if (site->level == LEVEL_ANYWHERE || site_must_meet(site)) {
        put(out, "if (yoke_parts.may_meet) {");
        sample_costs(splicer, site);
        pass_arguments(out, site);
        put(out, "yoke_meet(&yoke_parts, &yoke_call, %s);", identity_of(out, site->kernel));
        put(out, "}");
    }
    put(out, "#pragma omp for schedule(%s, 1)%s", site->dynamic ? "dynamic" : "static",
        site->team_clauses);
    put(out, "for (yoke_part = 0; yoke_part < yoke_parts.count; yoke_part++) {");
    pass_arguments(out, site);
    pass_sums(out, site->kernel);
    put(out, "if (yoke_run_part(&yoke_parts, &yoke_call, yoke_part)) {");
    take_results(out, site, IF_LAST_PART);
    end_if_fatal(splicer, site);
    put(out, "} else while (yoke_next_block(&yoke_parts, &yoke_call, &yoke_block)) {");
    for (int d = 0; d < site->kernel->dimensions; d++) {
        const char *type = type_c_name(site->headers[d].type), *counter = site->headers[d].counter;
        put(out, "long yoke_left%d = yoke_block.end[%d] - yoke_block.begin[%d];", d, d, d);
        put(out, "%s", counter_at(out, site, d, TEXT(out, "yoke_block.begin[%d]", d)));
        put(out, "for (; yoke_left%d > 0; yoke_left%d--, %s += (%s)%s) {", d, d, counter, type,
            same_text(site->headers[d].step, "1") ? (site->headers[d].step_is_negated ? "-1" : "1")
                                                  : TEXT(out, "yoke_step%d", d));
    }
    resume_at(splicer, site->body);
    copy_to(splicer, site->body_end);
    for (int d = 0; d <= site->kernel->dimensions; d++)
        put(out, "}");
    follow_up(out, site, IF_LAST_PART);
    finish_counters(out, site);
    put(out, "}");
}

static void splice_site(struct splicer *splicer, int index, const char *place)
{
    const struct site *site = splicer->unit->sites.items[index];
    add_raw(splicer, "\n");
    splicer->marker = site->directive.marker;
    splicer->place = place;
    if (site->forks)
        put(&splicer->out, "#pragma omp parallel%s", site->fork_clauses);
    declare_call(splicer, site);
    (site->in_team ? splice_parts : splice_launch)(splicer, site, index);
    put(&splicer->out, "}");
    resume_at(splicer, site->end);
}

/* The first site that starts at or after an offset. */
static int site_from(const struct unit *unit, size_t offset)
{
    int low = 0;
    for (int high = unit->sites.count; low < high;) {
        int middle = (low + high) / 2;
        if (unit->sites.items[middle]->directive.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Copies some of the text, with its loops lifted. A region's directive may lie in it even if the
 * region's first loop does not. */
static void splice_range(struct splicer *splicer, size_t begin, size_t end)
{
    splicer->copied = begin;
    for (int i = site_from(splicer->unit, begin); i < splicer->unit->sites.count; i++) {
        const struct site *site = splicer->unit->sites.items[i];
        const struct region *region = site->region;
        if (region && region->dissolved && region->directive.offset >= splicer->copied &&
            region->directive.offset < end) {
            copy_to(splicer, region->directive.offset);
            resume_at(splicer, region->after_directive);
        }
        if (site->directive.offset >= end)
            break;
        copy_raw(splicer, site->directive.offset);
        splice_site(splicer, i, NULL);
    }
    copy_raw(splicer, end);
}

static void insert(struct splicer *splicer, const struct insertion *insertion)
{
    splicer->respellings = insertion->respellings;
    for (int i = 0; i < insertion->pieces.count; i++) {
        const struct piece *piece = &insertion->pieces.items[i];
        if (piece->text)
            add_raw(splicer, piece->text);
        else if (piece->site)
            splice_site(splicer, site_from(splicer->unit, piece->site->directive.offset),
                        piece->place);
        else
            splice_range(splicer, piece->begin, piece->end);
    }
    splicer->respellings.count = 0;
    add_raw(splicer, "\n");
    resume_at(splicer, insertion->spot);
}

static void write_prelude(struct splicer *splicer, const char *headers)
{
    put(&splicer->out, "# 1 \"<yoke/call.h>\" 1 3");
    for (const char *line = headers; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        put(&splicer->out, "%.*s", *line == '#' ? 0 : length, line);
        splicer->out.depth = 0;
        line += length;
    }
    put(&splicer->out,
        "struct yoke_loop *yoke_loop_%016lx(int index) __attribute__((visibility(\"hidden\")));",
        splicer->unit->hash);
}

const char *emit_host(const struct unit *unit, const char *text, size_t length, const char *headers)
{
    struct splicer splicer = {.out.arena = unit->arena, .unit = unit, .text = text};

    /* The first marker names the file, for debuggers; gcc may follow it with the directory. */
    size_t first_line = strcspn(text, "\n"), head = first_line;
    size_t second_line = text[head] ? strcspn(text + head + 1, "\n") : 0;
    if (second_line > 3 && starts_with(text + head + second_line - 2, "//\""))
        head += second_line + 1;
    copy_to(&splicer, head);
    write_prelude(&splicer, headers);
    put(&splicer.out, "%.*s 2", (int)first_line, text);

    for (int i = 0; i < unit->watching.count; i++) {
        splice_range(&splicer, splicer.copied, unit->watching.items[i].spot.offset);
        insert(&splicer, &unit->watching.items[i]);
    }
    splice_range(&splicer, splicer.copied, length);
    add_raw(&splicer, "\n");
    return writer_text(&splicer.out);
}
