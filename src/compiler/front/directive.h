/* Parses the text of one `#pragma omp` line into its constructs and clauses. */
#ifndef YOKE_FRONT_DIRECTIVE_H
#define YOKE_FRONT_DIRECTIVE_H

#include "compiler/front/words.h"

struct clause {
    const char *name;
    const char *modifier; /* what stands before a top-level colon; empty if there is none */
    const char *value;    /* the rest of what is in its parentheses, trimmed */
    const char *text;     /* the whole clause */
};

struct directive {
    const char *name; /* its constructs, one space apart: "parallel for" */
    LIST(struct clause) clauses;
    bool is_loop;      /* it applies to a loop */
    bool standalone;   /* it applies to no statement */
    size_t start, end; /* of its line */
    const char *cost;  /* the expression of a `#pragma yoke cost` before it, or null... */
    size_t cost_start; /* ...and its line */
};

/* `text` is what follows "omp". Any text parses: cc has already reported what is invalid. */
struct directive directive_parse(struct arena *arena, const char *text);

bool directive_is(const struct directive *directive, const char *construct);

const struct clause *directive_clause(const struct directive *directive, const char *name);

/* The clause of that name whose list holds `variable`, or null. */
const struct clause *directive_lists(const struct directive *directive, const char *name,
                                     const char *variable);

#endif
