/* A rank other than 0, during one stream: it runs the tasks that rank 0 sends. */
#ifndef YOKE_STREAM_VISIT_H
#define YOKE_STREAM_VISIT_H

#include <yoke/transport.h>

void visit(const struct yoke_transport *transport);

#endif
