/* The functions of libc that touch only what their arguments reach, and so need no settling. */
#include "compiler/front/watch/watch.h"

#include "compiler/ir/math.h"

/* A letter for each argument:
 *
 *   -  a number, or a pointer that it does not follow      s  a string that it reads
 *   r  w  bytes that it reads, or writes...                n  ...as many as the product of these
 *   o  a small object that it writes                       a  it writes, so only a local will do
 *   f  a stream           x  a block that it frees         c  a function that it calls
 *   P  S  the format of printf or scanf, and all that follows
 *
 * A `z` after them says that it returns as many zeroed bytes. */
static const struct {
    const char *names, *arguments;
} KNOWN[] = {
    {"memcpy memmove mempcpy", "wrn"},
    {"memset", "w-n"},
    {"bzero explicit_bzero", "wn"},
    {"memcmp bcmp strncmp", "rrn"},
    {"memchr", "r-n"},
    {"strnlen", "rn"},
    {"strlen atoi atol atoll atof puts perror getenv nan nanf", "s"},
    {"strcmp strstr strspn strcspn fopen", "ss"},
    {"strchr strrchr", "s-"},
    {"strcpy strcat", "as"},
    {"strtod strtof", "so"},
    {"strtol strtoul strtoll strtoull", "so-"},
    {"printf", "P"},
    {"__printf_chk", "-P"},
    {"fprintf", "fP"},
    {"__fprintf_chk", "f-P"},
    {"sprintf", "aP"},
    {"snprintf", "wnP"},
    {"__snprintf_chk", "wn--P"},
    {"sscanf", "sS"},
    {"fscanf", "fS"},
    {"scanf", "S"},
    {"fputs", "sf"},
    {"fputc putc", "-f"},
    {"fflush fclose feof ferror ftell rewind fgetc getc", "f"},
    {"fseek", "f--"},
    {"fwrite", "rnnf"},
    {"fread", "wnnf"},
    {"fgets", "wnf"},
    {"qsort", "wnnc"},
    {"free", "x"},
    {"calloc", "nnz"},
    {"time times rand_r", "o"},
    {"gettimeofday", "oo"},
    {"clock_gettime getrusage frexp frexpf modf modff", "-o"},
    {"timespec_get", "o-"},
    {"sincos sincosf", "-oo"},
    {"add_overflow sub_overflow mul_overflow", "--o"},
};

/* Any arguments of these are as `-`. So are those of libm. */
static const char INERT[] =
    "abs labs llabs malloc aligned_alloc alloca putchar getchar clock difftime rand srand random "
    "srandom drand48 "
    "lrand48 srand48 omp_get_wtime omp_get_wtick omp_get_max_threads omp_get_num_threads "
    "omp_get_thread_num "
    "omp_get_num_procs tolower toupper isalnum isalpha isdigit isprint isspace __ctype_b_loc "
    "__ctype_tolower_loc __ctype_toupper_loc __errno_location lround lroundf llround lrint lrintf "
    "ldexp ldexpf "
    "nextafter nextafterf cabs carg cexp cimag conj creal csqrt expect constant_p object_size "
    "dynamic_object_size unreachable prefetch assume_aligned va_start va_end va_copy isnan isinf "
    "isinf_sign isfinite signbit fpclassify inf inff huge_val huge_valf popcount popcountl "
    "popcountll "
    "clz clzl clzll ctz ctzl ctzll bswap16 bswap32 bswap64";

enum { SMALL_OBJECT_BYTES = 256 };

struct reading {
    struct watcher *watcher;
    CXCursor call;
    const char *name, *size, *place;
};

static CXCursor argument_at(const struct reading *reading, int index)
{
    return clang.Cursor_getArgument(reading->call, (unsigned)index);
}

/* The size is written a second time, so it must have no effect. Null if it cannot be had. */
static const char *size_text(const struct reading *reading, const char *letters)
{
    const char *text = "1UL";
    for (int i = 0; letters[i] && text; i++) {
        if (letters[i] != 'n')
            continue;
        CXCursor argument = argument_at(reading, i);
        const char *factor =
            cursor_is_pure(argument) ? watched_text(reading->watcher, argument) : NULL;
        text = factor ? SAY(reading->watcher, "%s * (%s)", text, factor) : NULL;
    }
    return text;
}

/* Whether it points into a literal, a constant, a named number or an automatic variable. */
static bool is_out_of_reach(struct watcher *watcher, CXCursor argument)
{
    CXCursor bare = cursor_bare(argument);
    bool is_address = clang.getCursorUnaryOperatorKind(bare) == CXUnaryOperator_AddrOf;
    CXCursor object = is_address ? cursor_bare(cursor_last_child(bare)) : bare;
    bool is_array = cursor_decays(argument);
    return bare.kind == CXCursor_StringLiteral ||
           ((is_address || is_array) && !is_in_shared_memory(watcher, object));
}

/* %n writes, and a string with a precision need not end. */
static bool is_plain_format(struct watcher *watcher, CXCursor format)
{
    format = cursor_bare(format);
    const char *at =
        format.kind == CXCursor_StringLiteral ? cursor_name(watcher->arena, format) : NULL;
    if (!at)
        return false;
    while ((at = strchr(at, '%'))) {
        size_t length = strspn(++at, "0123456789$#+-'.* hlLqjzt");
        if (at[length] == 'n' || at[length] == 'S' ||
            (at[length] == 's' && strcspn(at, ".l") < length))
            return false;
        at += length + (at[length] != 0);
    }
    return true;
}

/* It is called in the middle of libc's own accesses, so it must launch nothing. */
static bool watch_callback(const struct reading *reading, CXCursor argument)
{
    struct watcher *watcher = reading->watcher;
    CXCursor name = cursor_bare(argument);
    struct subject *callee = name.kind == CXCursor_DeclRefExpr
                                 ? subject_of(watcher, clang.getCursorReferenced(name))
                                 : NULL;
    return callee &&
           !function_is_replaceable(watcher->source, watcher->options, callee->function->cursor) &&
           examine(watcher, callee) && callee->state == EXAMINED && !callee->effects.is_loud &&
           !callee->effects.recurses && (is_inert(callee) || refer_to_twin(watcher, callee, name));
}

static struct effects refusal(const struct reading *reading)
{
    return (struct effects){
        .opaque = SAY(reading->watcher, "it calls '%s', and yoke cannot tell how far that reaches",
                      reading->name)};
}

static struct effects watch_argument(const struct reading *reading, CXCursor argument, char letter)
{
    struct watcher *watcher = reading->watcher;
    if (letter == 'c')
        return watch_callback(reading, argument)
                   ? (struct effects){.is_edited = true, .writes = true, .uses_stream = true}
                   : refusal(reading);
    int order = next_order(watcher);
    struct effects effects = watch_expression(watcher, argument, USE_READ);
    effects.writes |= strchr("woax", letter) != NULL;
    if (strchr("-n", letter) || !cursor_is_pointer(argument) || is_out_of_reach(watcher, argument))
        return effects;
    if (letter == 'a' || (strchr("rw", letter) && !reading->size))
        return refusal(reading);
    const char *function = letter == 's'   ? "touch_string"
                           : letter == 'f' ? "touch_stream"
                           : letter == 'x' ? "touch_block"
                                           : "reach";
    const char *extent = letter == 'o' ? SAY(watcher, ", %d, 1", SMALL_OBJECT_BYTES)
                         : strchr("rw", letter)
                             ? SAY(watcher, ", %s, %d", reading->size, letter == 'w')
                             : "";
    enclose(watcher, argument, order, SAY(watcher, " yoke_%s((void *)(", function),
            SAY(watcher, ")%s, %s)", extent, reading->place));
    effects.announces |= letter != 'f';
    effects.uses_stream |= letter == 'f';
    effects.is_edited = true;
    return effects;
}

/* The letter of the argument for a format's next conversion. It moves past that. */
static char next_conversion(const char **format)
{
    for (const char *at = *format; *at; at++) {
        if (*at == '%' && *++at != '%') {
            *format = at + strspn(at, "0123456789#+-'. hlLqjzt");
            return **format == 's' ? 's' : strchr("*$m", **format) ? '?' : '-';
        }
    }
    return '-';
}

static struct effects watch_known(const struct reading *reading, const char *letters)
{
    struct effects effects = {0};
    const char *format = reading->name; /* which has no conversion */
    bool is_lost = false;               /* it cannot tell which argument is for which conversion */
    for (int i = 0, fixed = (int)strcspn(letters, "PSz");
         i < clang.Cursor_getNumArguments(reading->call); i++) {
        CXCursor argument = argument_at(reading, i);
        char letter = i < fixed               ? letters[i]
                      : letters[fixed] == 'S' ? (i == fixed ? 's' : 'a')
                                              : '-';
        if (letters[fixed] == 'P' && i == fixed) {
            if (!is_plain_format(reading->watcher, argument))
                return refusal(reading);
            format = cursor_name(reading->watcher->arena, cursor_bare(argument));
        } else if (letters[fixed] == 'P' && i > fixed) {
            is_lost |= (letter = next_conversion(&format)) == '?';
            letter = is_lost ? 'a' : letter;
        }
        join_in_no_order(&effects, watch_argument(reading, argument, letter));
    }
    return effects;
}

static bool is_in_libm(struct watcher *watcher, const char *name)
{
    return math_find(name) || (strchr("fl", name[strlen(name) - 1]) &&
                               math_find(arena_copy(watcher->arena, name, strlen(name) - 1)));
}

bool watch_library_call(struct watcher *watcher, CXCursor call, const char *name,
                        struct effects *effects)
{
    const char *plain =
        name +
        (starts_with(name, "__builtin_") && name[strlen("__builtin_")] ? strlen("__builtin_") : 0);
    const char *letters = is_one_of(plain, INERT) || is_in_libm(watcher, plain) ? "" : NULL;
    for (int i = 0; i < COUNT(KNOWN) && !letters; i++)
        letters = is_one_of(plain, KNOWN[i].names) ? KNOWN[i].arguments : NULL;
    if (!letters || clang.Cursor_getNumArguments(call) < (int)strcspn(letters, "z"))
        return false;
    int order = next_order(watcher);
    struct reading reading = {watcher, call, name, NULL, place_at(watcher, cursor_begin(call))};
    reading.size = size_text(&reading, letters);
    *effects = watch_known(&reading, letters);
    if (strchr(letters, 'z') && !reading.size)
        *effects = refusal(&reading);
    if (strchr(letters, 'z') && reading.size) {
        enclose(watcher, call, order, " yoke_reach(",
                SAY(watcher, ", %s, 1, %s)", reading.size, reading.place));
        effects->is_edited = true;
    }
    return true;
}
