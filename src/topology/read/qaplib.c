/* Reads a QAPLIB problem. Its lines may wrap anywhere, so only the count of numbers matters. */
#include "topology/read/files.h"
#include "topology/read/number.h"

static bool read_size(word_list words, int line, int *size, struct yoke_status *status)
{
    *size = read_index(words.items[0]);
    return (*size >= 1 && *size <= QAP_MOST) ||
           status_fail(status, "line %d gives the size as '%.40s', but it must be from 1 to %d",
                       line, words.items[0], QAP_MOST);
}

static bool fail_count(int size, int count, struct yoke_status *status)
{
    if (!size)
        return status_fail(status, "it should hold a size, and then two square matrices");
    if (count > 2 * size * size)
        return status_fail(status, "it has more numbers than two matrices of %d rows", size);
    return status_fail(status, "it ends in row %d of the %s matrix, but each has %d rows of %d",
                       count / size % size, count < size * size ? "first" : "second", size, size);
}

bool qap_read(const struct text *text, struct qap *qap, struct yoke_status *status)
{
    int size = 0, count = 0;
    double *values = NULL;
    for (int i = 0; i < text->lines.count; i++) {
        struct line line = text->lines.items[i];
        word_list words = text_words(text->arena, line.words);
        bool is_outside = !size || count == 2 * size * size;
        if (!words.count || *words.items[0] == '#' ||
            (is_outside && !looks_numeric(words.items[0])))
            continue;
        int first = 0;
        if (!size) {
            if (!read_size(words, line.number, &size, status))
                return false;
            values = NEW_ARRAY(text->arena, double, 2 * size * size);
            /* Some copies give the best known cost after the size. */
            first = words.count == 2 && size > 1 ? 2 : 1;
        }
        for (int word = first; word < words.count; word++) {
            if (count == 2 * size * size)
                return fail_count(size, count + 1, status);
            if (!read_amount(words.items[word], &values[count++]))
                return status_fail(status,
                                   "line %d has '%.40s', which is not a number from 0 to 1e30",
                                   line.number, words.items[word]);
        }
    }
    if (!size || count != 2 * size * size)
        return fail_count(size, count, status);
    *qap = (struct qap){size, size, values, values + size * size};
    return true;
}
