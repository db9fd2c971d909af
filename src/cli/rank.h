/* `yoke --as-rank`: the small parent of each rank. It tells how its rank ended, which mpirun does
 * not: that calls a rank which leaves by _exit an error, and fails with status 1 after Ctrl-C. */
#ifndef YOKE_CLI_RANK_H
#define YOKE_CLI_RANK_H

#include "cli/launcher.h"

/* Adds what follows the path of yoke, for each rank of `job`. With `hushed`, mpirun's standard
 * output is discarded, so ranks that are not lent ours write to standard error instead. */
void rank_add_words(struct command *command, const struct job *job, bool hushed);

/* What rank 0's parent leaves in the job's scratch folder, if it sees that. */
enum note { NOTE_PROCESS, NOTE_WAIT_STATUS };
bool rank_read_note(const char *scratch, enum note note, int *number);

#endif
