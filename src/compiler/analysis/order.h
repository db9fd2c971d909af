/* Finds whether a loop's iterations can be proved independent, or must keep their order.
 *
 * Where data decides an address, no proof is cheap. Such a loop's CPU kernel does just what its
 * text does, on the parts that OpenMP would give each thread, and so needs none. If only its reads
 * are like that, a launch that is long enough to share reads the indexes, and proves it after all.
 */
#ifndef YOKE_ANALYSIS_ORDER_H
#define YOKE_ANALYSIS_ORDER_H

#include "compiler/ir/site.h"

/* Sets the kernel's `ordered` and the site's `home_limit`, or returns why the loop stays on the
 * host. Addresses must have been linearised. */
const char *choose_order(struct site *site);

#endif
