/* libclang's cursors, made easier to take apart. */
#ifndef YOKE_FRONT_CURSOR_H
#define YOKE_FRONT_CURSOR_H

#include "compiler/front/libclang.h"
#include "compiler/front/source.h"

typedef LIST(CXCursor) cursor_list;

bool cursor_list_has(cursor_list list, CXCursor cursor);
void cursor_list_add(struct arena *arena, cursor_list *list, CXCursor cursor); /* once */

cursor_list cursor_children(struct arena *arena, CXCursor cursor);
cursor_list fields_of(struct arena *arena, CXType record);

/* These give the null cursor if it has no child. */
CXCursor cursor_first_child(CXCursor cursor);
CXCursor cursor_last_child(CXCursor cursor);

/* Whether `test` holds for the cursor or for anything inside it. */
bool cursor_any(CXCursor cursor, bool (*test)(CXCursor cursor, void *context), void *context);

/* Offsets in the text. A statement's end includes its semicolon. */
size_t location_offset(CXSourceLocation location);
size_t cursor_begin(CXCursor cursor);
size_t cursor_end(CXCursor cursor);
size_t statement_end(const struct source *source, CXCursor statement);
bool cursor_encloses(CXCursor outer, CXCursor inner);
bool cursor_is_system(const struct source *source, CXCursor cursor); /* in a system header */

const char *take_string(struct arena *arena, CXString string); /* and disposes of it */
const char *cursor_name(struct arena *arena, CXCursor cursor);
const char *cursor_text(const struct source *source, CXCursor cursor);
const char *type_spelling(struct arena *arena, CXType type);

/* libclang shows an implicit conversion, `a ?: b` and `offsetof` as the same kind of cursor. */
bool cursor_is_conversion(CXCursor cursor);

/* Without its parentheses and implicit conversions. */
CXCursor cursor_bare(CXCursor cursor);

/* The variable that a bare name refers to, or the null cursor. */
CXCursor cursor_variable(CXCursor cursor);
bool cursor_is_variable(CXCursor cursor, CXCursor variable);
bool cursor_mentions(CXCursor cursor, CXCursor variable);

bool cursor_is_binary(CXCursor cursor, enum CXBinaryOperatorKind kind);
bool cursor_is_loop(CXCursor cursor);

/* Whether a cursor is an assignment of any kind, an increment or a decrement. */
bool cursor_modifies(CXCursor cursor);

/* Whether evaluating it changes nothing and calls nothing, so that twice is as good as once. */
bool cursor_is_pure(CXCursor cursor);

CXType cursor_type(CXCursor cursor);     /* without its typedefs */
bool cursor_is_pointer(CXCursor cursor); /* or an array */
bool type_is_array(CXType type);
bool type_is_constant(CXType type); /* or an array of such */

/* An array parameter is a pointer, though libclang shows the array. */
bool variable_is_array(CXCursor variable);
bool variable_is_global(CXCursor variable); /* or static */

/* Whether an expression is an array's conversion to a pointer, and not an array parameter. */
bool cursor_decays(CXCursor cursor);

/* Absent parts are null cursors. */
struct for_parts {
    CXCursor start, condition, advance, body;
};
struct for_parts for_parts(const struct source *source, CXCursor loop);

#endif
