/* Tells of a finished run: the file that YOKE_REPORT names, and YOKE_SUMMARY's one line. */
#ifndef YOKE_RUNTIME_REPORT_H
#define YOKE_RUNTIME_REPORT_H

#include "runtime/record.h"

#include <stdbool.h>

/* So that a long run does not end in the news that its report has nowhere to go. On failure it
 * sets the runtime's complaint. */
bool report_check_path(bool writes);

/* Returns false, having said why, if the file could not be written. */
bool report_run(const struct record *record);

/* summary.c */
void print_summary(const struct record *record, double wall_s);

#endif
