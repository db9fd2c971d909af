/* The benchmark programs' loops as one would first write them in CUDA: a thread for each result. */

struct body {
    float x, y, z, mass;
};

extern "C" __global__ void accelerate(int n, const body *bodies, float *ax, float *ay, float *az)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    body own = bodies[i];
    float sx = 0, sy = 0, sz = 0;
    for (int j = 0; j < n; j++) {
        body other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float squared = dx * dx + dy * dy + dz * dz + 0.01F;
        float pull = other.mass / (squared * sqrtf(squared));
        sx += dx * pull;
        sy += dy * pull;
        sz += dz * pull;
    }
    ax[i] = sx;
    ay[i] = sy;
    az[i] = sz;
}

extern "C" __global__ void draw(int width, int height, int most, int *image)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height)
        return;
    double cx = -2 + 3.0 * column / width, cy = -1 + 2.0 * row / height, x = 0, y = 0;
    int steps = 0;
    for (; steps < most && x * x + y * y <= 4; steps++) {
        double next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    image[row * width + column] = steps;
}

extern "C" __global__ void multiply(int n, const double *a, const double *b, double *c)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n)
        return;
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
}

extern "C" __global__ void smooth(int n, const double *from, double *to)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    int at = i * n + j;
    if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
        to[at] = 0.25 * (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]);
}
