/* A device's queues, and the copies and launches that go into them. */
#ifndef YOKE_BACKENDS_CUDA_QUEUE_H
#define YOKE_BACKENDS_CUDA_QUEUE_H

#include "backends/cuda/driver.h"

struct queue {
    CUstream stream; /* it waits for none of the program's own CUDA work */
    CUevent first_launch, last_launch, emptied;
    bool has_launched; /* since it was last empty */
};

struct yoke_device {
    CUcontext context;
    struct queue queues[YOKE_QUEUES];
    int architecture;
    size_t widest_pitch;
};

bool cuda_make_queues(struct yoke_device *device, struct yoke_status *status);

/* As <yoke/backend.h> describes them. */
bool cuda_upload(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                 const struct yoke_rows *rows, const void *from, struct yoke_status *status);
bool cuda_download(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                   const struct yoke_rows *rows, void *to, struct yoke_status *status);
bool cuda_copy_peer(struct yoke_device *device, int queue, struct yoke_buffer *buffer,
                    size_t offset, const struct yoke_peer_place *from, size_t bytes,
                    struct yoke_status *status);
bool cuda_launch(struct yoke_device *device, int queue, struct yoke_gpu_kernel *kernel,
                 const struct yoke_gpu_call *call, struct yoke_status *status);
bool cuda_wait(struct yoke_device *device, int queue, double *kernel_s, struct yoke_status *status);

#endif
