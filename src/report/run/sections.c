#include "report/run/sections.h"

#include "base/common.h"

static void write_totals(struct document *document, const struct run *run)
{
    struct arena *arena = document->arena;
    int used = 0;
    for (int i = 0; i < run->devices.count; i++)
        used += run->devices.items[i].iterations > 0;
    struct figure figures[] = {
        {"Run", seconds_text(arena, run->wall_s)},
        {"In loops", seconds_text(arena, run->loops_s)},
        {"Devices used", arena_format(arena, "%d of %d", used, run->devices.count)},
        {"Moved", bytes_text(arena, run->bytes)},
        {"Schedule", run->schedule}};
    document_figures(document, figures, run->loops.count ? COUNT(figures) - !run->schedule : 1);
}

static void write_devices(struct document *document, const struct run *run)
{
    struct arena *arena = document->arena;
    if (!run->loops.count)
        return;
    document_heading(document, "Devices");
    struct table table =
        table_of(document, "llrrb", "Device", "Name", "Busy in loops", "Of the run", "");
    for (int i = 0; i < run->devices.count; i++) {
        const struct run_device *device = &run->devices.items[i];
        double part = part_of(device->busy_s, run->wall_s);
        table_add(&table, device->label);
        table_add(&table, device->name);
        table_add(&table, seconds_text(arena, device->busy_s));
        table_add(&table, percent_text(arena, part));
        table_add_bar(&table, COLOUR_PLAIN, part);
    }
    table_write(&table);
    if (!run->gpus_sought)
        document_sentence(document, "No loop ran long enough to repay starting a GPU, so none was "
                                    "looked for.");
}

static void write_pulls(struct document *document, const struct run *run)
{
    if (!run->pulls.count)
        return;
    document_heading(document, "What brought data home");
    struct table table = table_of(document, "lrrl", "Line", "Times", "Moved", "Cause");
    for (int i = 0; i < run->pulls.count; i++) {
        const struct run_pull *pull = &run->pulls.items[i];
        table_add(&table, pull->place);
        table_add(&table, count_text(document->arena, pull->times));
        table_add(&table, bytes_text(document->arena, pull->bytes));
        table_add(&table, pull->cause);
    }
    table_write(&table);
}

void write_run(struct document *document, const struct run *run, const char *title)
{
    static run_section *const SECTIONS[] = {write_totals, write_streams, write_timeline,
                                            write_time,   write_devices, write_loops,
                                            write_pulls};
    document_open(document, title);
    for (int i = 0; i < COUNT(SECTIONS); i++)
        SECTIONS[i](document, run);
    document_close(document);
}
