/* libclang, loaded on demand: that takes as long as cc needs for a short file, and a link or a
 * large file with no loop does without it. `clang.visitChildren` is its `clang_visitChildren`. */
#ifndef YOKE_FRONT_LIBCLANG_H
#define YOKE_FRONT_LIBCLANG_H

#include "base/status.h"

#include <clang-c/Index.h>

// clang-format off
#define CLANG_CALLS(X) \
    X(createIndex) X(Cursor_Evaluate) X(Cursor_getArgument) X(Cursor_getNumArguments) \
    X(Cursor_getOffsetOfField) X(Cursor_getStorageClass) X(Cursor_getVarDeclInitializer) \
    X(Cursor_hasAttrs) X(Cursor_hasVarDeclGlobalStorage) X(Cursor_isAnonymousRecordDecl) \
    X(Cursor_isBitField) X(Cursor_isFunctionInlined) X(Cursor_isNull) X(Cursor_isVariadic) \
    X(disposeDiagnostic) X(disposeIndex) X(disposeString) X(disposeTranslationUnit) \
    X(equalCursors) X(equalRanges) X(equalTypes) X(EvalResult_dispose) X(EvalResult_getAsDouble) \
    X(EvalResult_getAsLongLong) X(EvalResult_getKind) X(getArrayElementType) X(getArraySize) \
    X(getCanonicalCursor) X(getCanonicalType) X(getCString) X(getCursorBinaryOperatorKind) \
    X(getCursorDefinition) X(getCursorExtent) X(getCursorLexicalParent) X(getCursorLinkage) \
    X(getCursorLocation) X(getCursorReferenced) X(getCursorResultType) X(getCursorSemanticParent) \
    X(getCursorSpelling) X(getCursorTLSKind) X(getCursorType) X(getCursorUnaryOperatorKind) \
    X(getCursorVisibility) X(getDiagnostic) X(getDiagnosticLocation) X(getDiagnosticSeverity) \
    X(getDiagnosticSpelling) X(getEnumDeclIntegerType) X(getExpansionLocation) X(getNullCursor) \
    X(getNumArgTypes) X(getNumDiagnostics) X(getPointeeType) X(getRangeEnd) X(getRangeStart) \
    X(getTranslationUnitCursor) X(getTypeDeclaration) X(getTypeSpelling) X(getUnqualifiedType) \
    X(isAttribute) X(isConstQualifiedType) X(isCursorDefinition) X(isDeclaration) X(isExpression) \
    X(isFunctionTypeVariadic) X(isStatement) X(isVolatileQualifiedType) X(parseTranslationUnit) \
    X(Type_getAlignOf) X(Type_getSizeOf) X(Type_getValueType) X(Type_visitFields) \
    X(visitChildren)
// clang-format on

#define CLANG_POINTER(name) __typeof__(clang_##name) *(name);

struct clang_calls {
    CLANG_CALLS(CLANG_POINTER)
};
extern struct clang_calls clang;

bool libclang_load(struct yoke_status *status); /* does nothing the second time */

#endif
