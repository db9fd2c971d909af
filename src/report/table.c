/* A grid as aligned text. */
#include "base/common.h"
#include "report/grid.h"

void grid_print(FILE *file, const struct grid *grid)
{
    char name[64];
    int margin = snprintf(name, sizeof name, "%s%d", grid->noun, grid->size - 1), width = margin;
    for (int cell = 0; cell < grid->size * grid->size; cell++)
        width = MAX(width, (int)strlen(grid->cells[cell]));
    fprintf(file, "%s\n%*s", grid->title, margin, "");
    for (int column = 0; column < grid->size; column++) {
        snprintf(name, sizeof name, "%s%d", grid->noun, column);
        fprintf(file, "  %*s", width, name);
    }
    for (int row = 0; row < grid->size; row++) {
        snprintf(name, sizeof name, "%s%d", grid->noun, row);
        fprintf(file, "\n%-*s", margin, name);
        for (int column = 0; column < grid->size; column++)
            fprintf(file, "  %*s", width, grid->cells[row * grid->size + column]);
    }
    fputc('\n', file);
}
