/* Time, and waiting for something that can only be polled. */
#ifndef YOKE_BASE_CLOCK_H
#define YOKE_BASE_CLOCK_H

double clock_seconds(void);

/* One pause between polls. It spins at first, then sleeps longer the longer the wait has been,
 * so that a wake-up is late by a small fraction of the wait. */
void pause_since(double start_s);

#endif
