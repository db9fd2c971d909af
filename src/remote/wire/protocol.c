#include "remote/wire/protocol.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the wire is little-endian");

#define AS_FORM(name, manner, most, ...) {#name, manner, sizeof(struct name##_request), most},
const struct call_form CALL_FORMS[CALL_COUNT] = {CALLS(AS_FORM)};

uint64_t rows_span(const struct rows *rows)
{
    uint64_t span;
    if (!rows->width || !rows->count || (rows->count > 1 && rows->pitch < rows->width) ||
        __builtin_mul_overflow(rows->count - 1, rows->pitch, &span) ||
        __builtin_add_overflow(span, rows->width, &span))
        return 0;
    return span;
}
