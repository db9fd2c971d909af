/* Reads a table of pairs as spreadsheets save it. */
#include "base/files.h"
#include "video/inputs.h"

#include <csv.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum { NO_COLUMN = -1 };

struct manifest {
    struct arena *arena;
    const char *folder;
    input_list inputs;
    int row, field, ending; /* the last is the character that ended the latest row */
    bool has_header;
    int columns[SIDES], width;
    const char *cells[SIDES];
    const char *flaw; /* the first */
    int flawed_row;
};

static void note_flaw(struct manifest *manifest, const char *flaw)
{
    if (manifest->flaw)
        return;
    manifest->flaw = flaw;
    manifest->flawed_row = manifest->row + 1;
}

static void take_cell(void *cell, size_t bytes, void *context)
{
    static const char *const HEADERS[SIDES] = {"reference", "distorted"};
    struct manifest *manifest = context;
    int field = manifest->field++;
    if (bytes && manifest->has_header && field >= manifest->width)
        note_flaw(manifest,
                  "has more cells than the header; quote a name that holds the separator");
    for (enum side side = REFERENCE; bytes && side < SIDES; side++) {
        if (manifest->has_header && field == manifest->columns[side])
            manifest->cells[side] = arena_copy(manifest->arena, cell, bytes);
        if (manifest->has_header || strcasecmp(cell, HEADERS[side]) != 0)
            continue;
        if (manifest->columns[side] != NO_COLUMN)
            note_flaw(manifest, "names a column twice");
        manifest->columns[side] = field;
    }
}

static void end_row(int ending, void *context)
{
    struct manifest *manifest = context;
    const char **cells = manifest->cells;
    bool is_half_of_crlf = !manifest->field && manifest->ending == '\r' && ending == '\n';
    manifest->ending = ending;
    if (is_half_of_crlf)
        return;
    if (!manifest->has_header) {
        manifest->has_header =
            manifest->columns[REFERENCE] != NO_COLUMN && manifest->columns[DISTORTED] != NO_COLUMN;
        manifest->width = manifest->field;
        if (!manifest->has_header)
            manifest->columns[REFERENCE] = manifest->columns[DISTORTED] = NO_COLUMN;
    } else if (cells[DISTORTED]) {
        PUSH(manifest->arena, manifest->inputs,
             input_of(manifest->arena, manifest->folder, cells[REFERENCE], cells[DISTORTED]));
    } else if (cells[REFERENCE]) {
        note_flaw(manifest, "names no distorted clip");
    }
    cells[REFERENCE] = cells[DISTORTED] = NULL;
    manifest->field = 0;
    manifest->row++;
}

static void parse(struct manifest *manifest, const char *text, size_t bytes, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    if (csv_parse(&parser, text, bytes, take_cell, end_row, manifest) != bytes)
        note_flaw(manifest, "does not fit in memory");
    /* An open quote would swallow the rows after it. */
    csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, take_cell, end_row, manifest) != 0)
        note_flaw(manifest, "opens a quote that never closes");
    csv_free(&parser);
}

static const char *from_utf16(struct arena *arena, const char *text, size_t *bytes)
{
    size_t room = 2 * *bytes, left = room;
    char *converted = arena_allocate(arena, room), *from = (char *)text, *to = converted;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return NULL;
    bool is_whole = iconv(converter, &from, bytes, &to, &left) != (size_t)-1;
    iconv_close(converter);
    *bytes = room - left;
    return is_whole ? converted : NULL;
}

bool inputs_in_text(struct arena *arena, const char *path, const char *text, size_t bytes,
                    input_list *inputs, struct yoke_status *status)
{
    if (bytes >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        text = from_utf16(arena, text, &bytes);
    if (!text || memchr(text, 0, bytes))
        return status_fail(status, "cannot read '%.300s': it is not text; save it as CSV", path);
    size_t mark = bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const char *whole = input_of(arena, NULL, NULL, path).paths[DISTORTED];
    const char *folder = arena_copy(arena, whole, (size_t)(strrchr(whole, '/') - whole));
    for (const char *separator = ",;\t|"; *separator; separator++) {
        struct manifest manifest = {
            .arena = arena, .folder = folder, .columns = {NO_COLUMN, NO_COLUMN}};
        parse(&manifest, text + mark, bytes - mark, *separator);
        if (!manifest.has_header)
            continue;
        if (manifest.flaw)
            return status_fail(status, "cannot read '%.300s': row %d %s", path, manifest.flawed_row,
                               manifest.flaw);
        *inputs = manifest.inputs;
        return inputs->count || status_fail(status, "'%.300s' lists no clips", path);
    }
    return status_fail(
        status, "cannot read '%.300s': no row has the headers 'reference' and 'distorted'", path);
}

bool inputs_in_manifest(struct arena *arena, const char *path, input_list *inputs,
                        struct yoke_status *status)
{
    struct stat about;
    if (stat(path, &about) == 0 && about.st_size > LARGEST_MANIFEST)
        return status_fail(status, "cannot read '%.300s': a manifest may have at most %d MiB", path,
                           LARGEST_MANIFEST >> 20);
    size_t bytes;
    char *text = file_read(path, &bytes);
    if (!text)
        return status_fail(status, "cannot read '%.300s': %s", path, strerror(errno));
    bool is_read = inputs_in_text(arena, path, text, bytes, inputs, status);
    free(text);
    return is_read;
}
