/* Maps C's types to the IR's. */
#include "compiler/front/lower.h"

enum type number_type(struct lowering *lower, CXType type)
{
    CXType canonical = clang.getCanonicalType(type);
    if (clang.isVolatileQualifiedType(canonical))
        refuse(lower, "it uses a volatile object");
    switch (canonical.kind) {
    case CXType_Char_S:
    case CXType_SChar:
        return TYPE_I8;
    case CXType_Bool:
    case CXType_Char_U:
    case CXType_UChar:
        return TYPE_U8;
    case CXType_Short:
        return TYPE_I16;
    case CXType_UShort:
        return TYPE_U16;
    case CXType_Int:
        return TYPE_I32;
    case CXType_UInt:
        return TYPE_U32;
    case CXType_Long:
    case CXType_LongLong:
        return TYPE_I64;
    case CXType_ULong:
    case CXType_ULongLong:
        return TYPE_U64;
    case CXType_Float:
        return TYPE_F32;
    case CXType_Double:
        return TYPE_F64;
    case CXType_Enum:
        return number_type(lower,
                           clang.getEnumDeclIntegerType(clang.getTypeDeclaration(canonical)));
    default:
        refuse(lower, "it computes with the type '%s'", type_spelling(lower->arena, type));
    }
}

struct expr *convert(struct lowering *lower, struct expr *number, CXType type)
{
    if (clang.getCanonicalType(type).kind == CXType_Bool)
        number = ir_cast(lower->kernel, TYPE_TRUTH, number);
    return ir_cast(lower->kernel, number_type(lower, type), number);
}

CXType pointee_of(CXType type)
{
    return clang.getCanonicalType(type_is_array(type) ? clang.getArrayElementType(type)
                                                      : clang.getPointeeType(type));
}
