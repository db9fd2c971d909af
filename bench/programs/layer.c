/* Dense layers of a neural network: each output is the dot product of two rows, clipped at zero. */
#include "bench.h"

static void forward(int batch, int n, const float *in, const float *weights, const float *bias,
                    float *out)
{
#pragma omp parallel for
    for (int b = 0; b < batch; b++) {
        for (int o = 0; o < n; o++) {
            float sum = bias[o];
            for (int i = 0; i < n; i++)
                sum += in[b * n + i] * weights[o * n + i];
            out[b * n + o] = sum > 0 ? sum : 0;
        }
    }
}

int main(int argc, char **argv)
{
    const int n = size_or(500, argc, argv), batch = 400, layers = 10;
    uint64_t seed = 1;
    float *in = random_floats((size_t)batch * n, 0, 1, &seed),
          *out = allocate((size_t)batch * n, sizeof *out),
          *weights = random_floats((size_t)n * n, -0.1, 0.1, &seed),
          *bias = random_floats(n, 0, 0.1, &seed);
    for (int layer = 0; layer < layers; layer += 2) {
        forward(batch, n, in, weights, bias, out);
        forward(batch, n, out, weights, bias, in);
    }
    print_checksum(in, sizeof *in * batch * n);
    free(in);
    free(out);
    free(weights);
    free(bias);
    return 0;
}
