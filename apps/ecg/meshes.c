/* Writes maps: on their surfaces as legacy VTK, or the torso's as ECGSIM's matrix. */
#include "ecg/result.h"

#include "common/big_endian.h"

#include <string.h>

enum { VTK_TRIANGLE = 5 };

static void put_mesh(FILE *file, const struct surface *const surfaces[2])
{
    int triangles = surfaces[0]->triangles.count + surfaces[1]->triangles.count;
    fprintf(file, "POINTS %d float\n", surfaces[0]->nodes.count + surfaces[1]->nodes.count);
    for (int s = 0; s < 2; s++)
        for (int i = 0; i < surfaces[s]->nodes.count; i++) {
            put_single(file, surfaces[s]->nodes.items[i].x);
            put_single(file, surfaces[s]->nodes.items[i].y);
            put_single(file, surfaces[s]->nodes.items[i].z);
        }
    fprintf(file, "\nCELLS %d %d\n", triangles, 4 * triangles);
    for (int s = 0; s < 2; s++)
        for (int i = 0; i < surfaces[s]->triangles.count; i++) {
            put_word(file, 3);
            for (int corner = 0; corner < 3; corner++)
                put_word(file, surfaces[s]->triangles.items[i].corners[corner] +
                                   s * surfaces[0]->nodes.count);
        }
    fprintf(file, "\nCELL_TYPES %d\n", triangles);
    for (int i = 0; i < triangles; i++)
        put_word(file, VTK_TRIANGLE);
}

void write_vtk(const struct result *result, int first, int end, FILE *file)
{
    const struct body *body = &result->model->body;
    const struct maps *maps = &result->maps;
    fputs("# vtk DataFile Version 3.0\nyoke ecg: torso and heart in mm, potentials in mV\n"
          "BINARY\nDATASET UNSTRUCTURED_GRID\n",
          file);
    put_mesh(file, (const struct surface *[]){&body->boundaries.items[0].surface, &body->heart});
    fprintf(file, "\nPOINT_DATA %d\nFIELD maps %d\n", maps->nodes, 2 + end - first);
    fprintf(file, "on_heart 1 %d int\n", maps->nodes);
    for (int node = 0; node < maps->nodes; node++)
        put_word(file, node >= maps->torso_nodes);
    fprintf(file, "\nactivation_ms 1 %d float\n", maps->nodes);
    for (int node = 0; node < maps->nodes; node++)
        put_single(file,
                   node < maps->torso_nodes ? -1 : result->activation[node - maps->torso_nodes]);
    for (size_t map = first; map < (size_t)end; map++) {
        fputs("\npotential", file);
        if (end - first > 1)
            fprintf(file, "_%05zu_ms", map * maps->interval);
        fprintf(file, " 1 %d float\n", maps->nodes);
        for (int node = 0; node < maps->nodes; node++)
            put_single(file, maps->mv[map * maps->nodes + node]);
    }
    fputc('\n', file);
}

void write_matrix(const struct result *result, FILE *file)
{
    const struct maps *maps = &result->maps;
    fprintf(file, "%d %d\n", maps->torso_nodes, maps->count);
    for (int node = 0; node < maps->torso_nodes; node++)
        for (size_t map = 0; map < (size_t)maps->count; map++)
            fprintf(file, "%.6g%c", maps->mv[map * maps->nodes + node],
                    map + 1 < (size_t)maps->count ? ' ' : '\n');
}
