# Traffic matrices of common shapes.
# shellcheck shell=bash

# pattern ring|2-D|3-D|random RANKS [SEED]: prints a CSV matrix of bytes.
# The grids are not periodic: 2 by 4 and 2 by 2 by 2 for 8 ranks, 4 by 4 and 2 by 2 by 4 for 16.
pattern() {
    awk -v kind="$1" -v ranks="$2" -v seed="${3:-1}" '
        function apart(a, b) { return a > b ? a - b : b - a }
        function steps(a, b, width, height) {
            return apart(a % width, b % width) + apart(int(a / width) % height, int(b / width) % height) \
                + apart(int(a / width / height), int(b / width / height))
        }
        function bytes(a, b) {
            if (kind == "ring") return 1e6 * (apart(a, b) == 1 || apart(a, b) == ranks - 1)
            if (kind == "2-D") return 1e6 * (steps(a, b, int(sqrt(ranks)), ranks) == 1)
            if (kind == "3-D") return 1e6 * (steps(a, b, 2, 2) == 1)
            seed = seed * 48271 % 2147483647
            return seed % 1000 * 1000
        }
        BEGIN {
            for (a = 0; a < ranks; a++)
                for (b = 0; b < ranks; b++)
                    printf "%d%s", a == b ? 0 : bytes(a, b), b == ranks - 1 ? "\n" : ","
        }'
}
