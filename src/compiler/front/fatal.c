/* Lowers a path that ends the program, such as a failed `assert`. The kernel only notes the first
 * iteration that takes it. The host then runs that iteration as written, which prints and exits. */
#include "compiler/front/lower.h"

enum { DEEPEST_CALL = 4 };

static bool may_leave(CXCursor cursor, void *unused)
{
    (void)unused;
    return cursor.kind == CXCursor_BreakStmt || cursor.kind == CXCursor_ContinueStmt ||
           cursor.kind == CXCursor_ReturnStmt || cursor.kind == CXCursor_GotoStmt ||
           cursor.kind == CXCursor_IndirectGotoStmt || cursor.kind == CXCursor_LabelStmt ||
           cursor.kind == CXCursor_CaseStmt || cursor.kind == CXCursor_DefaultStmt;
}

/* A program may have an `err` of its own, which returns. */
static bool is_libc_exit(struct lowering *lower, CXCursor callee)
{
    const char *name = cursor_name(lower->arena, callee);
    return is_one_of(name, "__builtin_abort __builtin_trap") ||
           (is_one_of(name, "exit _exit _Exit quick_exit abort err errx __assert_fail") &&
            cursor_is_system(lower->source, callee));
}

static bool is_fatal(struct lowering *lower, CXCursor code, int depth)
{
    CXCursor last = code;
    while (last.kind == CXCursor_CompoundStmt)
        last = cursor_last_child(last);
    CXCursor callee =
        last.kind == CXCursor_CallExpr ? clang.getCursorReferenced(last) : clang.getNullCursor();
    if (callee.kind != CXCursor_FunctionDecl)
        return false;
    CXCursor definition = clang.getCursorDefinition(callee);
    bool ends = clang.Cursor_isNull(definition)
                    ? is_libc_exit(lower, callee)
                    : depth < DEEPEST_CALL &&
                          !function_is_replaceable(lower->source, lower->options, definition) &&
                          is_fatal(lower, cursor_last_child(definition), depth + 1);
    return ends && !cursor_any(code, may_leave, NULL);
}

/* The iteration runs again outside its team, and without the iterations before it. */
static bool depends_on_thread(CXCursor cursor, void *context)
{
    struct lowering *lower = context;
    if (cursor.kind != CXCursor_DeclRefExpr)
        return false;
    const char *name = cursor_name(lower->arena, cursor);
    CXCursor variable = cursor_variable(cursor);
    const struct directive *own = lower->construct->directive;
    if (clang.Cursor_isNull(variable))
        return starts_with(name, "omp_");
    return variable_is_modified(lower, variable) && !cursor_encloses(lower->body, variable) &&
           !(lower->inlining && cursor_encloses(lower->inlining->function->cursor, variable)) &&
           !directive_lists(own, "private", name) && variable_is_private(lower, variable);
}

bool lower_fatal(struct lowering *lower, CXCursor code)
{
    struct kernel *kernel = lower->kernel;
    if (!is_fatal(lower, code, 0))
        return false;
    if (cursor_any(code, depends_on_thread, lower))
        refuse(lower, "at line %d it may end the program with a message that depends on the thread",
               lower->line);
    if (!kernel->fatal) {
        kernel->fatal = new_sum(lower, "failing iteration", TYPE_I64, REDUCE_MIN);
        kernel->fatal->source = "yoke_fatal";
    }
    struct expr *number = in_temporary(lower, ir_iteration_number(kernel));
    append(lower, new_assign(kernel, lower->line, kernel->fatal,
                             reduction_merge(kernel, REDUCE_MIN, ir_variable(kernel, kernel->fatal),
                                             number)));
    leave_iteration(lower);
    return true;
}
