#include "cli/json_output.h"

void print_json_tree(json_t *root)
{
    json_dumpf(root, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(root);
}

void print_json_fields(json_t *root)
{
    const char *key, *separator = "{";
    json_t *value;
    json_object_foreach(root, key, value)
    {
        printf("%s\n  \"%s\": ", separator, key);
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        separator = ",";
    }
    puts("\n}");
    json_decref(root);
}
