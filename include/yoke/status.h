/* Why a call failed, in words for the user. */
#ifndef YOKE_STATUS_H
#define YOKE_STATUS_H

struct yoke_status {
    char message[512];
};

#endif
