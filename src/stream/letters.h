/* The messages of a stream between rank 0 and another. A letter is a column whose first value is a
 * heading. All ranks run the same executable, so structs travel as they are. */
#ifndef YOKE_STREAM_LETTERS_H
#define YOKE_STREAM_LETTERS_H

#include "stream/item.h"

enum letter_kind {
    LETTER_PLAN,  /* the stream, rank 0's folder, `prepare`, then each stage and its function */
    LETTER_MEANS, /* the answer: struct means, and why the rank cannot take part or "" */
    LETTER_ECHO,  /* comes back as it is, to time the link */
    LETTER_START, /* its struct means as rank 0 has completed them, then each of `with` */
    LETTER_TASK,
    LETTER_RESULT,
    LETTER_PULSE, /* the rank is alive */
    LETTER_END    /* the last letter each way */
};

struct heading {
    enum letter_kind kind;
    long id;          /* of the task */
    struct work work; /* without what it points to */
    double cpu_s;     /* that the rank's stages have used so far */
};

static inline struct column letter_new(struct heading heading)
{
    struct column letter = {0};
    column_put(&letter, &heading, sizeof heading);
    return letter;
}

static inline const struct heading *heading_of(const struct column *letter)
{
    return (const struct heading *)column_first(letter)->data;
}

/* What is read from a letter stays in it, as views. */
struct column task_letter(const struct graph *graph, long id, const struct work *work);
struct work *task_from(const struct graph *graph, const struct column *letter);
struct column result_letter(const struct graph *graph, long id, const struct work *work);
void result_from(const struct graph *graph, const struct column *letter, struct work *work);

#endif
