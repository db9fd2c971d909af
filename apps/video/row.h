/* A result as a JSON object, from which every output is made. */
#ifndef YOKE_APPS_VIDEO_ROW_H
#define YOKE_APPS_VIDEO_ROW_H

#include "video/inputs.h"
#include "video/tally.h"

#include <jansson.h>

json_t *row_of_job(const struct input *input, const struct tally *tally);
json_t *row_of_frame(const struct input *input, const struct job *job, const struct score *score);

/* The column's number for people: "inf" for an infinite PSNR, and "-" for none. */
const char *row_number(const json_t *row, const struct column *column, char text[static 32]);

/* notes.c: adds the arrays "notes", of what was done, and "warnings". */
void row_add_remarks(json_t *row, const struct tally *tally);

#endif
