#include "topology/read/number.h"

#include "topology/read/text.h"

static const char DIGITS[] = "0123456789";

bool looks_numeric(const char *cell)
{
    return strpbrk(cell, DIGITS) && !cell[strspn(cell, "0123456789.,' eE+-")];
}

bool depends_on_mark(const char *cell)
{
    size_t whole = strspn(cell, DIGITS);
    return whole >= 1 && whole <= 3 && *cell != '0' && (cell[whole] == '.' || cell[whole] == ',') &&
           strspn(cell + whole + 1, DIGITS) == 3 && !cell[whole + 4];
}

char proven_mark(const char *cell)
{
    const char *point = strrchr(cell, '.'), *comma = strrchr(cell, ',');
    const char *last = !point || (comma && comma > point) ? comma : point;
    if (!last || !looks_numeric(cell) || depends_on_mark(cell))
        return 0;
    bool repeats = strchr(cell, *last) != last;
    return repeats == (*last == '.') ? ',' : '.';
}

bool read_number(const char *cell, char mark, double *amount)
{
    char plain[64];
    size_t length = 0;
    for (const char *at = cell; *at; at++) {
        bool groups = *at != mark && strchr(".,' ", *at);
        if (length + 1 == sizeof plain ||
            (groups && (!length || strspn(at + 1, DIGITS) != 3 || memchr(plain, '.', length))))
            return false;
        if (!groups)
            plain[length++] = *at == mark ? '.' : *at;
    }
    plain[length] = '\0';
    return read_amount(plain, amount);
}
