/* Has libclang read what the host compiler has preprocessed. */
#ifndef YOKE_FRONT_PARSE_H
#define YOKE_FRONT_PARSE_H

#include "compiler/front/cursor.h"
#include "compiler/front/front.h"

/* Null if libclang could not. */
CXTranslationUnit parse_source(const struct source *source, const struct front_options *options,
                               CXIndex index);

#endif
