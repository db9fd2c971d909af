/* Gives debuggers true line numbers in kernels. One statement of the user's becomes many lines,
 * through which cc would count on from the statement's #line. */
#include "compiler/driver/build.h"

const char *repeat_line_marks(struct arena *arena, const char *text)
{
    struct writer out = {.arena = arena};
    const char *mark = "";
    bool marked = false;
    while (*text) {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        bool is_mark = starts_with(text, "#line ");
        if (is_mark)
            mark = arena_format(arena, "%.*s\n", (int)strcspn(text, "\"\n"), text);
        else if (!marked)
            PUSH(arena, out.lines, mark);
        PUSH(arena, out.lines, arena_copy(arena, text, length));
        marked = is_mark;
        text += length;
    }
    return writer_text(&out);
}
