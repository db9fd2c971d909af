# What the tests of `yoke topo` and `yoke place` share.
# shellcheck shell=bash disable=SC2034
# shellcheck source=tests/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
# shellcheck source=bench/place/patterns.sh
. "$TESTS/../bench/place/patterns.sh"

FIXTURES=$TESTS/placement/fixtures
DATA=$TESTS/../../shared/data
unset "${!SLURM_@}" "${!FLUX_@}" "${!OMPI_@}" HIP_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# This machine's own GPUs, if it has any, stay out of hwloc's sight.
HWLOC_SYNTHETIC="pack:1 pu:$(nproc --all)"
export HWLOC_SYNTHETIC HWLOC_THISSYSTEM=1

# Eight software GPUs that NVML shows as a DGX-1.
use_mock_machine() {
    export LD_LIBRARY_PATH=$BUILD/mock:$BUILD/softgpu SOFTGPU_DEVICES=8 SOFTGPU_MEMORY_MB=1
}

# answers TEST ARGS...: yoke prints JSON of which the test holds.
answers() {
    run_expecting 0 yoke "${@:2}" --json
    expect_json out "$1"
}

# refuses STATUS TEXT ARGS...
refuses() {
    run_expecting "$1" yoke "${@:3}"
    expect_in err "$2"
}
