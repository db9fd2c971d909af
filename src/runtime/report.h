/* Tells of a finished run: the files that YOKE_REPORT and YOKE_TRACE name, and YOKE_SUMMARY's one
 * line. */
#ifndef YOKE_RUNTIME_REPORT_H
#define YOKE_RUNTIME_REPORT_H

#include "runtime/record.h"

#include <stdbool.h>
#include <stdio.h>

/* So that a long run does not end in the news that its report has nowhere to go. On failure it
 * sets the runtime's complaint. */
bool report_check_path(bool writes);

/* Returns false, having said why, if the file could not be written. */
bool report_run(struct record *record);

/* trace.c: returns false if it could not write. */
bool write_trace(FILE *file, struct record *record, double wall_s);

/* summary.c */
void print_summary(const struct record *record, double wall_s);

#endif
