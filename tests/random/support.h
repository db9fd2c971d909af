/* What generated programs call: it provides their arrays, and prints what became of them. */
#ifndef YOKE_TESTS_SUPPORT_H
#define YOKE_TESTS_SUPPORT_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

#define WITH(type)                                                                                 \
    struct with_##type {                                                                           \
        type x;                                                                                    \
        char untouched;                                                                            \
        type y;                                                                                    \
    }
WITH(int8_t);
WITH(uint8_t);
WITH(int16_t);
WITH(uint16_t);
WITH(int);
WITH(unsigned);
WITH(long);
WITH(size_t);
WITH(float);
WITH(double);

/* With `overlap`, a seed, arrays of one type overlap and the loop runs on one thread. */
void begin(int loop, int overlap);
void *provide(const char *type, size_t bytes, size_t element_bytes);
void adopt(const char *type, void *array, size_t bytes);
void end(void);

/* A table of pointers to an array's rows: in order, in reverse, or now and then with two swapped.
 */
void *rows_in(void *array, long count, size_t row_bytes);

/* Does nothing, where yoke cannot see that. */
void touch(void);

/* Changes a byte there too, and returns what it was. */
unsigned meddle(void *array, size_t byte);

void show_real(const char *name, double value);
void show_integer(const char *name, long value);
#define SHOW(name)                                                                                 \
    _Generic(name, float: show_real, double: show_real, default: show_integer)(#name, name)

#endif
