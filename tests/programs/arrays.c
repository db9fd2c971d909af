/* Each way to declare and reach an array. No matrix is square or symmetric. */
#include "check.h"

enum { ROWS = 37, INNER = 29, COLUMNS = 71 };

static double left[ROWS][INNER], right[INNER][COLUMNS], product[ROWS][COLUMNS];
static float volume[11][13][45], smoothed[11][13][45];

static void globals(void)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < ROWS; i++) {
        for (int j = 0; j < COLUMNS; j++) {
            double sum = 0;
            for (int k = 0; k < INNER; k++)
                sum += left[i][k] * right[k][j];
            product[i][j] = sum;
        }
    }
    SHOW(product);
}

static void variable_length(int n, int m, int p, double a[n][m], double b[m][p], double c[n][p])
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < p; j++) {
            c[i][j] *= 0.5;
            for (int k = 0; k < m; k++)
                c[i][j] += 1.5 * a[i][k] * b[k][j];
        }
    }
    SHOW(product);
}

static void flat_and_transposed(int rows, int columns, const double *from)
{
    double *to = zeroed((size_t)rows * columns, sizeof *to);
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < rows; i++) {
        const double *row = from + (long)i * columns;
        for (int j = 0; j < columns; j++)
            *(to + (long)j * rows + i) = row[j];
    }
    show(__func__, to, sizeof *to * rows * columns);
    free(to);
}

/* The inner sum fills the lanes, though every pass of it names one element. */
static void sums_into_elements(int rows, int columns, const int *matrix, int *sums)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sums[i] += matrix[i * columns + j] % 8 * j;
    show(__func__, sums, sizeof *sums * rows);
}

static void triangle(void)
{
#pragma omp parallel for schedule(dynamic) /* anywhere */
    for (int i = 0; i < ROWS; i++)
        for (int j = i; j < ROWS; j++)
            product[j][i] = product[i][j] = left[i][3] - left[j][5];
    SHOW(product);
}

/* Here the lanes run along the rows, so the mirrored stores of one row must be proved apart. */
static void covariance(int size)
{
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < size; i++) {
        for (int j = i; j < size; j++) {
            product[i][j] = 0;
            for (int k = 0; k < 9; k++)
                product[i][j] += right[k][i] * right[k][j];
            product[j][i] = product[i][j];
        }
    }
    SHOW(product);
}

/* The boxes that move have gaps in two dimensions. */
static void inside_of_a_volume(void)
{
#pragma omp parallel for collapse(2) /* anywhere */
    for (int z = 1; z < 10; z++)
        for (int y = 3; y < 8; y++)
            for (int x = 2; x < 20; x++)
                smoothed[z][y][x] = volume[z - 1][y][x] + volume[z][y + 1][x] - volume[z][y][x - 1];
    SHOW(smoothed);
}

struct particle {
    double position[3];
    float speed;
    short kind;
    char alive, label;
};

struct system {
    int count;
    float step;
    struct particle *particles;
};

static void structs(const struct system *pointed)
{
    struct system system = *pointed;
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < system.count; i++) {
        struct particle *own = &system.particles[i];
        for (int axis = 0; axis < 3; axis++)
            own->position[axis] += own->speed * system.step * (float)axis;
        if (own->position[1] < 0)
            own->alive = 0;
    }
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < system.count; i++) {
        struct particle copy = system.particles[i];
        copy.kind++;
        system.particles[i] = copy;
    }
    show(__func__, system.particles, sizeof *system.particles * system.count);
}

static void on_the_stack(int n)
{
    int squares[n], table[16];
    for (int i = 0; i < 16; i++)
        table[i] = i * i;
#pragma omp parallel for /* anywhere */
    for (int i = 0; i < n; i++)
        squares[i] = table[(int)left[i][0] & 15];
    SHOW(squares);
}

int main(void)
{
    static struct particle particles[333];
    static int counts[2][ROWS * COLUMNS];
    for (int i = 0; i < 333; i++)
        particles[i] = (struct particle){{i, i - 100, 1}, (float)(i % 17), (short)i, 1, 'x'};
    FILL(double, left, sizeof left / sizeof(double));
    FILL(double, right, sizeof right / sizeof(double));
    FILL(float, volume, sizeof volume / sizeof(float));
    globals();
    variable_length(ROWS, INNER, COLUMNS, left, right, product);
    flat_and_transposed(ROWS, COLUMNS, (const double *)product);
    triangle();
    covariance(ROWS < COLUMNS ? ROWS : COLUMNS);
    FILL(int, counts, sizeof counts / sizeof(int));
    sums_into_elements(ROWS, COLUMNS, counts[1], counts[0]);
    inside_of_a_volume();
    structs(&(struct system){333, -0.75F, particles});
    on_the_stack(ROWS);
    return 0;
}
