#include "topology/read/xml.h"

#include "base/library.h"

const char *xml_attribute(const struct element *element, const char *name)
{
    for (int i = 0; i < element->attributes.count; i += 2)
        if (same_text(element->attributes.items[i], name))
            return element->attributes.items[i + 1];
    return "";
}

const char *xml_inherited(const struct element *element, const char *name)
{
    while (element->parent && !*xml_attribute(element, name))
        element = element->parent;
    return xml_attribute(element, name);
}

bool xml_has(const struct element *element, const char *name, const char *value)
{
    return same_text(xml_attribute(element, name), value);
}

const struct element *xml_common_ancestor(const struct element *a, const struct element *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

#ifdef HAVE_EXPAT
#include <expat.h>

// clang-format off
#define EXPAT_CALLS(X) \
    X(XML_ParserCreate) X(XML_ParserFree) X(XML_SetUserData) X(XML_SetElementHandler) \
    X(XML_SetCharacterDataHandler) X(XML_Parse) X(XML_StopParser) X(XML_GetErrorCode) \
    X(XML_ErrorString) X(XML_GetCurrentLineNumber)
// clang-format on
#define SYMBOL(name) {LIBRARY_NAME(name), (void *)&expat.name},

static struct {
    EXPAT_CALLS(LIBRARY_POINTER)
} expat;

/* A machine's tree is about 15 deep, and the readers walk up it many times. */
enum { DEEPEST = 100 };

struct parse {
    XML_Parser parser;
    struct document *document;
    struct element *open;
    int lines_before;
    bool is_whole, is_too_deep;
};

static int current_line(const struct parse *parse)
{
    return parse->lines_before + (int)expat.XML_GetCurrentLineNumber(parse->parser);
}

static void open_element(void *state, const char *name, const char **attributes)
{
    struct parse *parse = state;
    struct arena *arena = parse->document->arena;
    struct element *element = NEW(arena, struct element);
    *element = (struct element){.name = arena_copy(arena, name, strlen(name)),
                                .parent = parse->open,
                                .depth = parse->open ? parse->open->depth + 1 : 0,
                                .line = current_line(parse)};
    for (; *attributes; attributes++)
        PUSH(arena, element->attributes, arena_copy(arena, *attributes, strlen(*attributes)));
    PUSH(arena, parse->document->elements, element);
    parse->open = element;
    if ((parse->is_too_deep = element->depth > DEEPEST))
        expat.XML_StopParser(parse->parser, XML_FALSE);
}

static void add_content(void *state, const char *text, int length)
{
    struct parse *parse = state;
    for (int i = 0; i < length; i++)
        PUSH(parse->document->arena, parse->open->content, text[i]);
}

static void close_element(void *state, const char *name)
{
    (void)name;
    struct parse *parse = state;
    add_content(parse, "", 1);
    parse->open = parse->open->parent;
    if ((parse->is_whole = !parse->open))
        expat.XML_StopParser(parse->parser, XML_FALSE);
}

bool xml_read(const struct text *text, const char *start, struct document *document,
              struct yoke_status *status)
{
    static const struct library_symbol SYMBOLS[] = {EXPAT_CALLS(SYMBOL)};
    if (!library_load((const char *[]){"libexpat.so.1", NULL}, false, SYMBOLS, COUNT(SYMBOLS),
                      status))
        return false;
    *document = (struct document){.arena = text->arena};
    struct parse parse = {.parser = expat.XML_ParserCreate("UTF-8"), .document = document};
    if (!parse.parser)
        return status_fail(status, "out of memory");
    for (const char *at = text->all; at < start; at++)
        parse.lines_before += *at == '\n';
    expat.XML_SetUserData(parse.parser, &parse);
    expat.XML_SetElementHandler(parse.parser, open_element, close_element);
    expat.XML_SetCharacterDataHandler(parse.parser, add_content);
    expat.XML_Parse(parse.parser, start, (int)strlen(start), XML_TRUE);
    if (!parse.is_whole)
        status_fail(status, "the XML breaks at line %d: %s", current_line(&parse),
                    parse.is_too_deep
                        ? "it nests too deeply"
                        : expat.XML_ErrorString(expat.XML_GetErrorCode(parse.parser)));
    expat.XML_ParserFree(parse.parser);
    return parse.is_whole;
}

#else
bool xml_read(const struct text *text, const char *start, struct document *document,
              struct yoke_status *status)
{
    (void)text, (void)start, (void)document;
    return status_fail(status, "XML needs Expat, and this yoke was built without it");
}
#endif
