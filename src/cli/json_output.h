/* Prints a command's answer as JSON. Both release it. */
#ifndef YOKE_CLI_JSON_OUTPUT_H
#define YOKE_CLI_JSON_OUTPUT_H

#include <jansson.h>

void print_json_tree(json_t *root);

/* A line for each field, which keeps a matrix from taking a line for each number. */
void print_json_fields(json_t *root);

#endif
