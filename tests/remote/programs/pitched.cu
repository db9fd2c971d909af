/* A transpose between pitched arrays, and a box copied out of the middle of a volume. */
#include "check.h"

enum { ROWS = 500, COLUMNS = 300, SIDE = 6 };

__global__ void transpose(const char *in, size_t in_pitch, char *out, size_t out_pitch)
{
    int row = blockIdx.x, column = threadIdx.x;
    ((int *)(out + column * out_pitch))[row] = ((const int *)(in + row * in_pitch))[column];
}

static void in_two_dimensions()
{
    static int wide[ROWS][COLUMNS + 3], tall[COLUMNS][ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        wide[i / COLUMNS][i % COLUMNS] = i;
    char *in, *out;
    size_t in_pitch, out_pitch;
    OK(cudaMallocPitch(&in, &in_pitch, COLUMNS * sizeof(int), ROWS));
    OK(cudaMallocPitch(&out, &out_pitch, ROWS * sizeof(int), COLUMNS));
    OK(cudaMemcpy2D(in, in_pitch, wide, sizeof *wide, COLUMNS * sizeof(int), ROWS,
                    cudaMemcpyHostToDevice));
    OK(cudaMemset2D(in, in_pitch, 0xff, sizeof(int), ROWS));
    transpose<<<ROWS, COLUMNS>>>(in, in_pitch, out, out_pitch);
    OK(cudaMemcpy2D(tall, sizeof *tall, out, out_pitch, sizeof *tall, COLUMNS,
                    cudaMemcpyDeviceToHost));
    for (int i = 0; i < ROWS * COLUMNS; i++)
        EQUAL(tall[i % COLUMNS][i / COLUMNS], i % COLUMNS ? i : -1);
}

static void in_three_dimensions()
{
    unsigned char cube[SIDE * SIDE * SIDE], box[2][3][4];
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        cube[i] = i;
    cudaMemcpy3DParms up = {}, down = {};
    up.extent = make_cudaExtent(SIDE, SIDE, SIDE);
    OK(cudaMalloc3D(&up.dstPtr, up.extent));
    up.srcPtr = make_cudaPitchedPtr(cube, SIDE, SIDE, SIDE);
    up.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&up));
    down.srcPtr = up.dstPtr;
    down.srcPos = make_cudaPos(1, 2, 3);
    down.dstPtr = make_cudaPitchedPtr(box, 4, 4, 3);
    down.extent = make_cudaExtent(4, 3, 2);
    down.kind = cudaMemcpyDeviceToHost;
    OK(cudaMemcpy3D(&down));
    for (int i = 0; i < 24; i++)
        EQUAL(box[i / 12][i / 4 % 3][i % 4],
              ((3 + i / 12) * SIDE + 2 + i / 4 % 3) * SIDE + 1 + i % 4);
}

int main()
{
    in_two_dimensions();
    in_three_dimensions();
    return right();
}
