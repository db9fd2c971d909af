/* yoke's subcommands. Each takes the words after its name, and returns the exit status. */
#ifndef YOKE_CLI_COMMANDS_H
#define YOKE_CLI_COMMANDS_H

#include "base/common.h"
#include "base/process.h"
#include "base/settings.h"

int command_cc(struct arena *arena, int count, char **words);
int command_explain(struct arena *arena, int count, char **words);
int command_run_program(struct arena *arena, int count, char **words);
int command_devices(struct arena *arena, int count, char **words);
int command_mpi(struct arena *arena, int count, char **words);
int command_report(struct arena *arena, int count, char **words);
int command_topo(struct arena *arena, int count, char **words);
int command_place(struct arena *arena, int count, char **words);
int command_serve(struct arena *arena, int count, char **words);
int command_remote(struct arena *arena, int count, char **words);
int command_top(struct arena *arena, int count, char **words);
int command_nbody(struct arena *arena, int count, char **words);
int command_ecg(struct arena *arena, int count, char **words);
int command_video(struct arena *arena, int count, char **words);
int command_rank(struct arena *arena, int count, char **words);

/* The flags of `yoke run` that take a value. */
#define LAUNCH_FLAGS "-n -np --hostfile --mpirun --devices --report --journal"

/* cc.c: the compiler's own program, asked for one of its jobs. */
struct command compiler_command(struct arena *arena, const char *job);

/* serve.c: prints `help` if it is asked for, or else becomes the server's own program. */
int run_server(struct arena *arena, const char *job, const char *help, int count, char **words);

/* commands.c */
bool is_help(const char *word);
int print_help(const char *text);

/* A file in this tree's libexec. */
const char *helper_path(struct arena *arena, const char *name);

/* Has the programs that it starts use this tree's: the tree that linked them may have moved. */
void offer_plugins(struct arena *arena);

/* The widest instruction set that this processor has and the settings allow. */
enum yoke_isa widest_isa(const struct settings *settings);

/* Reads the YOKE_* variables as a program would, and says what is wrong with them. */
bool read_settings(struct arena *arena, struct settings *settings);

#endif
