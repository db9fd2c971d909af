#!/usr/bin/env bash
# ECGSIM's normal male, against its own body-surface potentials. SPACING=1.5 is the full size.
# shellcheck source=tests/ecg/common.sh
. "$(dirname "$0")/common.sh"
DATA=$TESTS/../../shared/data/ecg
[ -d "$DATA" ] || skip "there is no ../shared/data"

ecg --geometry "$DATA" --spacing "${SPACING:-3}" --duration 500 --out torso.txt --json
[ "$(head -n 1 torso.txt)" = "300 500" ] || fail "the matrix has another size"
expect_near "$(jq '.cells * pow(.spacing_mm; 3) / 1000' out)" 316 4
read -r correlation size < <(paste -d' ' torso.txt "$DATA/bsp.txt" | awk '
    NR > 1 { for (i = 1; i <= 500; i++) { a = $i; b = $(i + 500); n++; x += a; y += b; xx += a * a; yy += b * b; xy += a * b } }
    END { print (n * xy - x * y) / sqrt((n * xx - x * x) * (n * yy - y * y)), sqrt(xx / yy) }')
echo "$(jq .cells out) cells: correlation $correlation, and $size times the size"
expect_near "$correlation" 1 0.03
expect_near "$size" 1 0.12
