/* Decides each loop's level, and readies its kernel for emission. */
#ifndef YOKE_ANALYSIS_ANALYSE_H
#define YOKE_ANALYSIS_ANALYSE_H

#include "compiler/ir/site.h"

/* Takes all of a file's sites at once, since a region dissolves only if all its loops lift. */
void analyse_sites(site_list sites);

#endif
