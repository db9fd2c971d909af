/* Preloaded, it prints the new name of each file that is renamed, as a cache entry is once stored.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int rename(const char *old, const char *new) // NOLINT(*-inconsistent-declaration-parameter-name)
{
    dprintf(STDERR_FILENO, "renamed %s\n", new);
    return renameat(AT_FDCWD, old, AT_FDCWD, new);
}
