/* The clips that a command line, a folder or a manifest names. */
#ifndef YOKE_APPS_VIDEO_INPUTS_H
#define YOKE_APPS_VIDEO_INPUTS_H

#include "base/arena.h"
#include "video/model.h"

struct input {
    const char *names[SIDES]; /* as the user gave them; null for a side that is absent */
    const char *paths[SIDES]; /* absolute, since other ranks may start elsewhere */
};

typedef LIST(struct input) input_list;

enum { LARGEST_MANIFEST = 256 << 20 };

/* Relative names start at `folder`, or at the current one if that is null. */
struct input input_of(struct arena *arena, const char *folder, const char *reference,
                      const char *distorted);

/* Every video in it and below it, by name. */
bool inputs_in_folder(struct arena *arena, const char *folder, input_list *inputs,
                      struct yoke_status *status);

/* manifest.c */
bool inputs_in_manifest(struct arena *arena, const char *path, input_list *inputs,
                        struct yoke_status *status);

/* The same from its contents. `path` is for messages, and for the folder. */
bool inputs_in_text(struct arena *arena, const char *path, const char *text, size_t bytes,
                    input_list *inputs, struct yoke_status *status);

#endif
