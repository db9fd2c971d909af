/* Facts about the IR's scalar types. */
#include "compiler/ir/ir.h"

static const struct {
    const char *name, *c_name;
    int bytes;
    bool is_signed;
} TYPES[] = {
    [TYPE_TRUTH] = {"i32", "int", 4, false},          [TYPE_I8] = {"i8", "signed char", 1, true},
    [TYPE_U8] = {"u8", "unsigned char", 1, false},    [TYPE_I16] = {"i16", "short", 2, true},
    [TYPE_U16] = {"u16", "unsigned short", 2, false}, [TYPE_I32] = {"i32", "int", 4, true},
    [TYPE_U32] = {"u32", "unsigned", 4, false},       [TYPE_I64] = {"i64", "long", 8, true},
    [TYPE_U64] = {"u64", "unsigned long", 8, false},  [TYPE_F32] = {"f32", "float", 4, true},
    [TYPE_F64] = {"f64", "double", 8, true},
};

int type_bytes(enum type type)
{
    return TYPES[type].bytes;
}

const char *type_name(enum type type)
{
    return TYPES[type].name;
}

const char *type_c_name(enum type type)
{
    return TYPES[type].c_name;
}

bool type_is_float(enum type type)
{
    return type == TYPE_F32 || type == TYPE_F64;
}

bool type_is_signed(enum type type)
{
    return TYPES[type].is_signed;
}

bool type_holds(enum type wide, enum type narrow)
{
    if (wide == narrow || narrow == TYPE_TRUTH)
        return true;
    if (wide == TYPE_TRUTH || type_bytes(wide) <= type_bytes(narrow))
        return false;
    if (type_is_float(narrow))
        return type_is_float(wide);
    return type_is_signed(wide) || !type_is_signed(narrow);
}

enum type type_signed_of_bytes(int bytes)
{
    return bytes == 1 ? TYPE_I8 : bytes == 2 ? TYPE_I16 : bytes == 4 ? TYPE_I32 : TYPE_I64;
}
