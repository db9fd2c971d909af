#include "video/shelf.h"

#include "base/common.h"

#include <pthread.h>

/* Threads take one as soon as they have put one, so few wait however many threads there are. */
enum { PLACES = 4 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shelved {
    AVFormatContext *format;
    struct stat file;
} shelf[PLACES]; /* the oldest first */
static int count;

static AVFormatContext *remove_at(int place)
{
    AVFormatContext *format = shelf[place].format;
    memmove(&shelf[place], &shelf[place + 1], (size_t)(--count - place) * sizeof *shelf);
    return format;
}

void shelf_put(AVFormatContext *format, const struct stat *file)
{
    pthread_mutex_lock(&lock);
    AVFormatContext *oldest = count == PLACES ? remove_at(0) : NULL;
    shelf[count++] = (struct shelved){format, *file};
    pthread_mutex_unlock(&lock);
    AVIOContext *bytes = oldest ? oldest->pb : NULL;
    avformat_close_input(&oldest);
    avio_closep(&bytes);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

AVFormatContext *shelf_take(const struct stat *file)
{
    AVFormatContext *format = NULL;
    pthread_mutex_lock(&lock);
    for (int place = 0; place < count && !format; place++)
        if (is_same(&shelf[place].file, file))
            format = remove_at(place);
    pthread_mutex_unlock(&lock);
    return format;
}
