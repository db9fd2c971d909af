/* Writes the host's statements that hand a loop's values to a launch, and take its results back.
 * They are C89, and their own names start with `yoke_`. */
#ifndef YOKE_EMIT_HANDOVER_H
#define YOKE_EMIT_HANDOVER_H

#include "compiler/emit/writer.h"
#include "compiler/ir/site.h"

/* Of dimension `d`. */
void declare_bounds(struct writer *out, const struct header *header, int d);

/* The declaration of the user's counter, as it is on a trip. */
const char *counter_at(struct writer *out, const struct site *site, int d, const char *trip);

void pass_arguments(struct writer *out, const struct site *site);
/* In watched code, before passing them: the members of named structs. yoke_peek does the rest. */
void announce_arguments(struct writer *out, const struct site *site, const char *place);
void pass_sums(struct writer *out, const struct kernel *kernel);

/* `if_last` guards what only the last iteration yields. */
void take_results(struct writer *out, const struct site *site, const char *if_last);
void follow_up(struct writer *out, const struct site *site, const char *if_last);
void finish_counters(struct writer *out, const struct site *site);

#endif
