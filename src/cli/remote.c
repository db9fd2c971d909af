/* `yoke remote` */
#include "cli/commands.h"

static const char HELP[] =
    "usage: yoke remote [--server ADDRESS[,ADDRESS]...] [--tenant NAME] [--key FILE] -- PROGRAM "
    "[ARGS]\n"
    "\n"
    "Runs a program on the GPUs of 'yoke serve', and returns its status. The program is built by\n"
    "yoke, or by 'nvcc -cudart shared', or uses the driver API. It sees every GPU of the servers,\n"
    "the least loaded as device 0.\n"
    "\n"
    "  --server LIST   each is unix:PATH or tcp:HOST:PORT; by default $YOKE_SERVER, or else the\n"
    "                  socket of a plain 'yoke serve'\n"
    "  --key FILE      what 'yoke serve --add-tenant' printed; by default $YOKE_KEY. Only the\n"
    "                  owner of a Unix socket needs none\n"
    "  --tenant NAME   check that the key is this tenant's\n";

int command_remote(struct arena *arena, int count, char **words)
{
    return run_server(arena, "remote", HELP, count, words);
}
