/* What kernels print reaches this program's standard output, by the end of the next wait. */
#include "check.h"

#include <string.h>
#include <unistd.h>

__global__ void greet(int round)
{
    printf("%s %d: %5.2f %lld%%\n", "round", round, 0.25 * round, 1LL << 40);
}

int main()
{
    FILE *captured = tmpfile();
    int usual = dup(STDOUT_FILENO);
    dup2(fileno(captured), STDOUT_FILENO);
    for (int round = 1; round <= 2; round++) {
        greet<<<1, 1>>>(round);
        OK(cudaDeviceSynchronize());
        puts("host");
    }
    fflush(stdout);
    dup2(usual, STDOUT_FILENO);
    char text[200] = "";
    rewind(captured);
    EQUAL(fread(text, 1, sizeof text - 1, captured) > 0, true);
    EQUAL(
        strcmp(text, "round 1:  0.25 1099511627776%\nhost\nround 2:  0.50 1099511627776%\nhost\n"),
        0);
    return right();
}
