/* The buffers in which workers keep resident data. Each stands for a stretch of the program's
 * memory, its *core*, and has some room around that to grow into. No two cores overlap. */
#ifndef YOKE_RUNTIME_LODGINGS_H
#define YOKE_RUNTIME_LODGINGS_H

#include "runtime/worker.h"

enum { MOST_LODGINGS = 4096 };

/* The lodging whose core holds an address, and the last byte of that core. There must be one. */
struct lodging lodging_at(int64_t address, int64_t *last);

/* The hull of the cores that meet the bytes; empty if there is none. */
struct interval lodgings_over(struct interval bytes);

/* Whether one core holds all of the bytes already. */
bool lodgings_hold(struct interval bytes);

/* The largest of the cores that meet a hull, if its buffer has room for all of that; else empty. */
struct interval lodgings_roomiest(struct interval hull);

/* Extends the one core that meets a hull over it. */
void lodgings_extend(struct interval hull);

/* `core` meets no other. One that `has_grown` before gets more room. Returns false if there are
 * too many. */
bool lodgings_add(struct interval core, bool has_grown);

/* Frees those that meet the bytes, on every worker. */
void lodgings_remove(struct interval bytes);

/* Has the worker make the buffers that it lacks. Returns false if it has no room. */
bool lodgings_reserve(int worker, const struct stays *stays);

int64_t lodgings_bytes(void);

#endif
