#include "stream/line.h"

#include "base/status.h"

#include <stdlib.h>

struct mail {
    struct mail *next;
    struct column letter;
    struct yoke_parcel *parcel;
};

static void start(struct line *line, struct mail **list, struct column letter)
{
    struct mail *mail = zeroed(1, sizeof *mail);
    mail->letter = letter;
    mail->parcel =
        line->transport->start_parcel(line->rank, letter.bytes, letter.used, list == &line->going);
    line->bytes += letter.used;
    while (*list)
        list = &(*list)->next;
    *list = mail;
}

static bool take_first(struct line *line, struct mail **list, struct column *letter)
{
    struct mail *mail = *list;
    if (!mail || !line->transport->has_arrived(mail->parcel))
        return false;
    *list = mail->next;
    *letter = mail->letter;
    line->bytes -= letter->used;
    free(mail);
    return true;
}

void line_send(struct line *line, struct column letter)
{
    static const char PADDING[YOKE_MESSAGE_UNIT];
    column_append(&letter, PADDING, -letter.used % YOKE_MESSAGE_UNIT);
    start(line, &line->going, letter);
}

bool line_receive(struct line *line, struct column *letter)
{
    while (take_first(line, &line->going, letter))
        column_free(letter);
    if (take_first(line, &line->coming, letter))
        return true;
    size_t bytes = line->transport->peek(line->rank);
    if (bytes)
        start(line, &line->coming, (struct column){grow_or_end(NULL, bytes, 1), bytes, bytes});
    return bytes && take_first(line, &line->coming, letter);
}
