/* gzip for a cluster: `compress [LEVEL] <file >file.gz`. Link with -lz.
 *
 * Each block is deflated by itself, with the end of the one before it as its dictionary, and the
 * pieces join into one ordinary gzip stream. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { BLOCK = 128 << 10, DICTIONARY = 32 << 10, BOUND = BLOCK + BLOCK / 8 };

static size_t deflate_block(unsigned char *packed, const unsigned char *text, size_t known,
                            size_t fresh, int level)
{
    z_stream zlib = {0};
    if (deflateInit2(&zlib, level, Z_DEFLATED, -15, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        fprintf(stderr, "compress: cannot deflate at level %d\n", level);
        exit(1);
    }
    deflateSetDictionary(&zlib, text, known);
    zlib.next_in = (unsigned char *)text + known;
    zlib.avail_in = fresh;
    zlib.next_out = packed;
    zlib.avail_out = BOUND;
    deflate(&zlib, Z_SYNC_FLUSH);
    deflateEnd(&zlib);
    return BOUND - zlib.avail_out;
}

static void put_word(unsigned long word)
{
    for (int i = 0; i < 4; i++)
        putchar((int)(word >> 8 * i & 255));
}

int main(int argc, char **argv)
{
    static unsigned char text[DICTIONARY + BLOCK], packed[BOUND];
    int level = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 6;
    unsigned long checksum = 0, length = 0;
    size_t known = 0, fresh = 0;
    fwrite("\37\213\10\0\0\0\0\0\0\3", 1, 10, stdout);

#pragma yoke stream with(level)
    while (!feof(stdin) && !ferror(stdin)) {
        size_t end = known + fresh;
        known = end < DICTIONARY ? end : DICTIONARY;
        memmove(text, text + end - known, known);
        fresh = fread(text + known, 1, BLOCK, stdin);
        size_t size;
        unsigned long crc;
#pragma yoke stage replicate name(deflate) in(text[0 : known + fresh]) out(packed[0 : size], crc)
        {
            size = deflate_block(packed, text, known, fresh, level);
            crc = crc32(0, text + known, fresh);
        }
#pragma yoke stage name(write) in(packed[0 : size], crc, fresh)
        {
            fwrite(packed, 1, size, stdout);
            checksum = crc32_combine(checksum, crc, (long)fresh);
            length += fresh;
        }
    }

    fwrite("\3\0", 1, 2, stdout); /* an empty last block */
    put_word(checksum);
    put_word(length);
    if (ferror(stdin) || fflush(stdout) != 0 || ferror(stdout)) {
        perror("compress");
        return 1;
    }
    return 0;
}
