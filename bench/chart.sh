#!/usr/bin/env bash
# chart.sh: draws docs/speed.svg from the table of loops in docs/performance.md.
set -euo pipefail
cd "$(dirname "$0")/../docs"
sed -n '/^## One rank/,/^## Two ranks/p' performance.md |
    awk -F' *[|] *' '$2 ~ /^`/ && $2 !~ /double|launches/ { sub(/^`[^`]*`:? */, "", $2); print $6 + 0 "\t" $2 }' |
    sort -gr | awk -F'\t' '
    function x(ratio) { return 300 + 75 * log(ratio) / log(2) }
    { ratios[NR] = $1; names[NR] = $2 }
    END {
        bottom = 36 + 20 * NR
        printf "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 760 %d\" width=\"760\"", bottom + 26
        print " font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\" role=\"img\">"
        print "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>"
        print "<text x=\"300\" y=\"20\" font-weight=\"bold\">Speed-up over the faster of gcc and clang</text>"
        for (ratio = 1; ratio <= 32; ratio *= 2) {
            printf "<path d=\"M%d 30V%d\" stroke=\"%s\"/>\n", x(ratio), bottom, (ratio > 1 ? "#ddd" : "#222")
            printf "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%d×</text>\n", x(ratio), bottom + 16, ratio
        }
        for (i = 1; i <= NR; i++) {
            y = 24 + 20 * i
            printf "<text x=\"280\" y=\"%d\" text-anchor=\"end\">%s</text>\n", y + 4, names[i]
            printf "<path d=\"M300 %dH%.1f\" stroke=\"#2a6fb0\" stroke-width=\"14\"/>\n", y, x(ratios[i])
            printf "<text x=\"%.1f\" y=\"%d\">%s×</text>\n", x(ratios[i] > 1 ? ratios[i] : 1) + 5, y + 4, ratios[i]
        }
        print "</svg>"
    }' >speed.svg
