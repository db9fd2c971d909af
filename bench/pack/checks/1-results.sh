# Each test program prints what its build by plain cc printed: on the GPU, and split with the CPU.
# shellcheck shell=bash
echo
programs=0
for expected in "$PACK"/programs/*.expected; do
    program=${expected%.expected}
    # A random program's loops may all be of kinds that stay on the CPU.
    [[ $program == */random-* ]] && required='' || required=gpu
    same_as "$expected" YOKE_REQUIRE=$required YOKE_DEVICES=cuda:0 "$program"
    same_as "$expected" YOKE_REQUIRE=$required YOKE_DEVICES=cpu,cuda YOKE_SPLIT=force:1 "$program"
    programs=$((programs + 1))
done
echo "$programs programs agree with cc, on the GPU and on CPU + GPU."
