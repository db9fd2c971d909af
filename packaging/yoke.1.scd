yoke(1)

# NAME

yoke - run OpenMP C on every vector unit, GPU and MPI rank at once

# SYNOPSIS

*yoke* _command_ [_argument_...]

# DESCRIPTION

*yoke* builds ordinary OpenMP C so that each loop is split between all devices
by its predicted load, with the same result as under cc. *yoke* _command_ *--help*
gives each command's flags.

# COMMANDS

*run* [*-n* _ranks_] [*--hostfile* _file_] _program_|_source.c_ [*--* _argument_...]
	Build if need be, run, and say who did the work.

*cc* _argument_...
	Compile and link. See *yokecc*(1).

*explain* _source.c_
	Tell where each loop can run, and why.

*report* _run.json_ [*-o* _run.html_]
	Tell where the time went, after *yoke run --report* _run.json_.

*devices*
	List what this machine, or each host, offers.

*mpi* [_folder_]
	Build the plug-in for the MPI whose *mpicc* is on the path.

*topo*, *place*
	Show the channels between GPUs, and give each rank of any MPI program the
	GPU that suits its traffic.

*serve*, *remote*, *top*
	Share GPUs over a socket or the network, run a CUDA program on shared ones,
	and show who is using them.

*video*, *nbody*, *ecg*
	Score the quality of clips, follow bodies under gravity, and simulate a
	heart's electrocardiogram.

# ENVIRONMENT

A program that yoke built reads these. _settings.md_ in the manual lists all.

*YOKE_DEVICES*
	The devices to use, such as *cpu,cuda* or *opencl:1*.

*YOKE_REQUIRE*
	If *gpu*, a run in which no GPU did any work fails.

*YOKE_SCHEDULE*
	*lps*, *static*, *dynamic* or *guided*.

*YOKE_CHECK*
	If *1*, each launch is compared with the loop as written.

*YOKE_REPORT*, *YOKE_TRACE*
	Files for the run's report, and for a trace that Perfetto opens.

# FILES

_~/.cache/yoke_
	GPU kernels, and what has been learnt of each loop. It may be deleted.

_share/doc/yoke_
	The manual, under yoke's prefix.

# EXIT STATUS

0, 1 on failure and 2 on misuse. *yoke run* returns the program's.

# SEE ALSO

*yokecc*(1), *mpirun*(1)
