#include "compiler/front/parse.h"

static CXTranslationUnit parse_text(const struct source *source,
                                    const struct front_options *options, CXIndex index)
{
    static const char *const ALWAYS[] = {"-xc",
                                         "-undef",
                                         "-nostdinc",
                                         "-w",
                                         "-ferror-limit=0",
                                         "-fno-spell-checking",
                                         "-Wno-implicit-int",
                                         "-Wno-implicit-function-declaration",
                                         "-Wno-int-conversion",
                                         "-Wno-incompatible-function-pointer-types",
                                         "-Wno-return-mismatch"};
    static const char *const FOR_GCC[] = {
        "-D_Float32=float",        "-D_Float64=double",       "-D_Float32x=double",
        "-D_Float64x=long double", "-D_Float128=long double", "-D__malloc__(...)=__malloc__"};
    LIST(const char *) flags = {0};
    for (int i = 0; i < COUNT(ALWAYS); i++)
        PUSH(source->arena, flags, ALWAYS[i]);
    for (int i = 0; options->from_gcc && i < COUNT(FOR_GCC); i++)
        PUSH(source->arena, flags, FOR_GCC[i]);
    for (int i = 0; i < options->flag_count; i++)
        PUSH(source->arena, flags, options->flags[i]);
    struct CXUnsavedFile file = {"preprocessed.c", source->plain, source->length};
    return clang.parseTranslationUnit(index, file.Filename, flags.items, flags.count, &file, 1,
                                      CXTranslationUnit_KeepGoing);
}

static void collect_flaws(struct tree *tree, const struct source *source)
{
    for (unsigned i = 0; i < clang.getNumDiagnostics(tree->unit); i++) {
        CXDiagnostic diagnostic = clang.getDiagnostic(tree->unit, i);
        size_t at = location_offset(clang.getDiagnosticLocation(diagnostic));
        if (clang.getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error &&
            !source_line_at(source, at)->system)
            PUSH(source->arena, tree->flaws,
                 {at, take_string(source->arena, clang.getDiagnosticSpelling(diagnostic))});
        clang.disposeDiagnostic(diagnostic);
    }
}

struct tree parse_source(const struct source *source, const struct front_options *options)
{
    struct tree tree = {.index = clang.createIndex(0, 0)};
    if ((tree.unit = parse_text(source, options, tree.index))) {
        collect_flaws(&tree, source);
        tree.top = cursor_children(source->arena, clang.getTranslationUnitCursor(tree.unit));
    }
    return tree;
}

void tree_free(struct tree *tree)
{
    if (tree->unit)
        clang.disposeTranslationUnit(tree->unit);
    if (tree->index)
        clang.disposeIndex(tree->index);
}
