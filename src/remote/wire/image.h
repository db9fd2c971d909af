/* How long a module's image is. CUDA takes only its address, so the image itself must tell. */
#ifndef YOKE_REMOTE_WIRE_IMAGE_H
#define YOKE_REMOTE_WIRE_IMAGE_H

#include <stddef.h>

/* For a fatbin, a cubin, or PTX with its null byte. It reads no more than `most` bytes, and
 * returns 0 if the image claims to be longer. */
size_t image_bytes(const char *image, size_t most);

#endif
