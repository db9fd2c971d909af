/* `yoke devices --hostfile`: makes the checks of a run on each host, and lists its devices. */
#ifndef YOKE_CLI_DEVICES_OF_HOSTS_H
#define YOKE_CLI_DEVICES_OF_HOSTS_H

#include "cli/launcher.h"

/* `job` has hosts and settings. Returns the exit status. */
int list_hosts(struct job *job, bool as_json);

#endif
