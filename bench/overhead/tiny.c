/* A program that is all start-up: one short loop, whose length the compiler cannot know. */
#include <stdio.h>

int main(int argc, char **argv)
{
    static double squares[1000];
    int count = argv[argc - 1] ? 1000 : 0;
#pragma omp parallel for
    for (int i = 0; i < count; i++)
        squares[i] = (double)i * i;
    printf("%g\n", squares[999]);
    return 0;
}
