#include "topology/read/json.h"

bool is_json(const struct text *text)
{
    return text->all[strspn(text->all, " \t\n")] == '{';
}

json_t *json_of_format(const struct text *text, int format, struct yoke_status *status)
{
    json_error_t error;
    json_t *root = json_loads(text->all, 0, &error);
    double found = json_number_value(json_object_get(root, "format"));
    if (found == format)
        return root;
    if (!root)
        status_fail(status, "the JSON breaks at line %d: %s", error.line, error.text);
    else if (found == 0)
        status_fail(status, "it is JSON, but not yoke's: it has no number for \"format\"");
    else
        status_fail(status, "it has format %g, but this yoke reads format %d", found, format);
    json_decref(root);
    return NULL;
}

bool json_is_amount(const json_t *value)
{
    return json_is_number(value) && is_amount(json_number_value(value));
}

int json_choice(const json_t *value, const char *const *names, int count, int otherwise)
{
    for (int i = 0; json_is_string(value) && i < count; i++)
        if (same_text(json_string_value(value), names[i]))
            return i;
    return otherwise;
}
