/* The parts of `yoke report`. To add one, declare it here and list it in sections.c. Each writes
 * nothing if the run has nothing for it. */
#ifndef YOKE_REPORT_RUN_SECTIONS_H
#define YOKE_REPORT_RUN_SECTIONS_H

#include "report/run/document.h"
#include "report/run/run.h"
#include "report/run/units.h"

void write_run(struct document *document, const struct run *run, const char *title);

typedef void run_section(struct document *document, const struct run *run);

run_section write_time, write_loops; /* loops.c */
run_section write_timeline;          /* timeline.c */
run_section write_streams;           /* streams.c */

#endif
