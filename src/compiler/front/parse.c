#include "compiler/front/parse.h"

CXTranslationUnit parse_source(const struct source *source, const struct front_options *options,
                               CXIndex index)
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
    return clang_parseTranslationUnit(index, file.Filename, flags.items, flags.count, &file, 1,
                                      CXTranslationUnit_KeepGoing);
}
