/* An XML file as a list of elements, by Expat, which is loaded on demand. */
#ifndef YOKE_TOPOLOGY_READ_XML_H
#define YOKE_TOPOLOGY_READ_XML_H

#include "topology/read/text.h"

struct element {
    const char *name;
    word_list attributes; /* a name, then its value */
    LIST(char) content;   /* ends in a null byte */
    struct element *parent;
    int depth, line;
};

struct document {
    struct arena *arena;
    LIST(struct element *) elements; /* as they open */
};

/* Reads the element that opens at `start` in the text. What is around it, such as a prompt, is
 * left out, and so is any DTD: no entity is ever expanded. */
bool xml_read(const struct text *text, const char *start, struct document *document,
              struct yoke_status *status);

/* Empty if it is absent. */
const char *xml_attribute(const struct element *element, const char *name);
const char *xml_inherited(const struct element *element, const char *name); /* or an ancestor's */
bool xml_has(const struct element *element, const char *name, const char *value);

const struct element *xml_common_ancestor(const struct element *a, const struct element *b);

#endif
