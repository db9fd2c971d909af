# The files and devices that the manual's commands take for granted. Each page's are small.
# shellcheck shell=bash

with_program() {
    cp "$TESTS/hosts/subject.c" prog.c
    yoke_cc -O2 -fyoke-isa=scalar prog.c -o prog
    ln -s prog program
}

# The commands may replace a plug-in, so they get a tree of their own.
with_own_tree() {
    cmake --install "$BUILD" --prefix "$HOME/yoke" >/dev/null
}

with_clips() {
    command -v ffmpeg >/dev/null || skip "there is no ffmpeg"
    ffmpeg -v error -f lavfi -i testsrc2=size=96x64,trim=end_frame=10 -c:v mpeg4 -q:v 1 ref.mp4
    ffmpeg -v error -i ref.mp4 -c:v mpeg4 -q:v 20 out.mp4
}

for_README() { with_clips; }
for_ranks() { with_program; }
for_reports() { with_program; }
for_scheduling() { with_program; }
for_streams() { seq 100000 >big; }
for_ecg() { [ ! -d "$TESTS/../../shared/data/ecg" ] || ln -s "$TESTS/../../shared/data/ecg" ecgsim-folder; }

for_porting() {
    cp "$TESTS/hosts/subject.c" prog.c
    printf 'LDLIBS = -lm\nprog:\n' >Makefile
}

for_clusters() {
    cp "$TESTS/hosts/subject.c" prog.c
    with_own_tree
}

for_nbody() {
    printf 'm,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0.001,1,0,0,0,1,0\n' >planets.csv
    yoke nbody --plummer 50 --until 0.001 --out galaxy.tipsy >/dev/null
}

# Only this host has the clips, and every host needs them at the same paths.
for_video() {
    local n
    with_clips
    mkdir clips
    cp ./*.mp4 clips
    printf 'reference,distorted\nref.mp4,out.mp4\n' >pairs.csv
    for n in 1 2 3; do
        tar -cP "$WORK"/*.mp4 | on "node$n" "tar -xP"
    done
}

for_placement() {
    cp "$TESTS/placement/fixtures/p2p.txt" .
    printf '\tGPU0\tGPU1\tGPU2\nGPU0\tX\tNV1\tSYS\nGPU1\tNV1\tX\tSYS\nGPU2\tSYS\tSYS\tX\n' >smi.txt
    printf '#!/bin/sh\ncat "%s/smi.txt"\n' "$WORK" >"$TOOLS/nvidia-smi"
    chmod +x "$TOOLS/nvidia-smi"
    mpicc -x c - -o app <<'END'
#include <mpi.h>
int main(void)
{
    int mine[8] = {0}, theirs[8];
    MPI_Init(0, 0);
    MPI_Alltoall(mine, 1, MPI_INT, theirs, 1, MPI_INT, MPI_COMM_WORLD);
    return MPI_Finalize();
}
END
    export LD_LIBRARY_PATH=$BUILD/mock:$BUILD/softgpu SOFTGPU_DEVICES=8 SOFTGPU_MEMORY_MB=256
}

for_serving() {
    cp "$TESTS/remote/programs/add.cu" prog.cu
    cp "$TESTS/remote/programs/check.h" .
    echo "127.0.0.1 gpu-host" >>"$TOOLS/hosts"
    unset XDG_RUNTIME_DIR
    export LD_LIBRARY_PATH=$BUILD/softgpu NVCC_APPEND_FLAGS="--no-compress -arch=compute_75"
}

# make_files PAGE: the folder looks like a checkout, with what that page names besides.
make_files() {
    ln -s "$TESTS/../examples" examples
    ln -s "$BUILD" build
    ! declare -F "for_$1" >/dev/null || "for_$1"
}
