yokecc(1)

# NAME

yokecc - compile OpenMP C for every vector unit, GPU and MPI rank

# SYNOPSIS

*yokecc* [_flag_...] _file_...

# DESCRIPTION

*yokecc*, or *yoke cc*, means *cc -fopenmp -ffp-contract=off*. It takes cc's
flags, prints cc's messages, and compiles whatever cc compiles. A loop that it
cannot prove safe stays as written. To use it, set *CC=yokecc*.

# OPTIONS

*-fyoke-explain*
	Print a remark for each loop.

*-fyoke-exact*
	Give the same bits on every mix of threads and devices.

*-fyoke-emit=*_folder_
	Also write the generated sources.

*-fyoke-isa=*_list_
	Build CPU kernels only for these: *scalar*, *sse2*, *avx2*, *avx512*, *neon*
	or *wide*.

*-fyoke-pack=none*
	Do not pack like iterations together.

*-fyoke-watch=all*|*none*
	Let data stay on devices across calls into this file however large it is,
	or never.

*--showme*, *--showme:compile*, *--showme:link*, *--showme:version*
	Print the flags that yoke adds, or its version.

# ENVIRONMENT

*YOKE_CC*
	The host compiler: gcc, clang, or a wrapper such as *mpicc*. The default is
	*cc*.

# SEE ALSO

*yoke*(1), *cc*(1)
