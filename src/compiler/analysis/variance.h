/* Which values differ between iterations that run side by side, and where their paths part.
 *
 * Lanes hold iterations of one loop. Rows, in a register tile, hold those of the loop around it.
 * A value that does not differ is computed once, as a scalar. */
#ifndef YOKE_ANALYSIS_VARIANCE_H
#define YOKE_ANALYSIS_VARIANCE_H

#include "compiler/analysis/polynomial.h"

enum { BY_LANE = 1, BY_ROW = 2 };

struct variance {
    const struct kernel *kernel;
    const struct stmt *loop;
    struct variable_set by_lane, by_row;
    struct variable_set in_order; /* see struct lanes */
    bool is_packed;               /* lanes hold any iterations, and not consecutive ones */
    bool diverges;                /* some branch or loop inside does */
};

/* `rows` may be null. Liveness must be current. */
struct variance variance_of(const struct kernel *kernel, const struct stmt *loop,
                            const struct stmt *rows, const struct lanes *lanes);

unsigned variable_varies(const struct variance *variance, const struct variable *variable);
unsigned expr_varies(const struct variance *variance, const struct expr *expr);

/* Whether lanes may disagree at an IF, or leave a loop at different times. */
bool stmt_diverges(const struct variance *variance, const struct stmt *stmt);

/* Lanes that sit out a list of `stmt` wait with values that they need later. This adds those
 * variables to `kept`: assigning one there must leave the idle lanes alone. */
void add_kept(const struct variance *variance, const struct stmt *stmt, const struct stmt *list,
              struct variable_set *kept);

enum pattern { PATTERN_UNIFORM, PATTERN_CONTIGUOUS, PATTERN_SCATTERED };
enum pattern pattern_of(const struct variance *variance, struct expr *offset, enum type type);

#endif
