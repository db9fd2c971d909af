# What NVML and the measured copies tell of this machine, against nvidia-smi and CUDA.
# shellcheck shell=bash
echo
if [ -n "${CUDA_VISIBLE_DEVICES:-}" ]; then
    echo "The channels are not measured, since CUDA_VISIBLE_DEVICES is set."
else
    yoke topo --measure || fail "the channels cannot be measured"
fi
if command -v nvidia-smi >/dev/null; then
    nvidia-smi topo -m | yoke topo - --json | grep '"links"' >links || fail "nvidia-smi's matrix does not read"
    yoke topo --json | grep '"links"' | cmp -s - links || fail "NVML's links are not nvidia-smi's: $(cat links)"
    # A rank that is given the last GPU by its UUID must still have it.
    last=$(nvidia-smi --query-gpu=uuid --format=csv,noheader | tail -n 1)
    echo '{"format": 1, "ranks": 1, "flows": []}' >alone.json
    CUDA_VISIBLE_DEVICES=$last YOKE_DEVICES=cuda:0 SLURM_LOCALID=0 SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 \
        SLURM_STEP_TASKS_PER_NODE=1 SLURM_NODEID=0 yoke place --traffic alone.json -- yoke devices >/dev/null ||
        fail "a placed rank has no GPU"
    echo "NVML's links are those of nvidia-smi, and a placed rank has its GPU."
fi
