/* The one part of libyoke that only executables link.
 *
 * Ranks other than 0 start serving here, before the program's constructors, so that nothing the
 * program does happens twice. Loops register just before, at priority 50. */
#include "base/common.h"
#include "runtime/runtime.h"

EXPORT __attribute__((section(".init_array.00051"),
                      used)) void (*yoke_start)(void) = yoke_start_program;
