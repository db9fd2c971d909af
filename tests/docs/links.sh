#!/usr/bin/env bash
# Every link in the manual leads to a file and a heading, and the README lists every page.
# shellcheck source=tests/common.sh
. "$(dirname "$0")/../common.sh"
cd "$TESTS/.."

anchors_of() { sed -n 's/^##* //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

for page in README.md docs/*.md; do
    while IFS='#' read -r file anchor; do
        target=$(dirname "$page")/${file:-$(basename "$page")}
        [ -e "$target" ] || fail "$page links to $file, which is not there"
        [ -z "$anchor" ] || grep -qxF -- "$anchor" <(anchors_of "$target") ||
            fail "$page links to #$anchor, which $target lacks"
    done < <(sed '/^```/,/^```/d' "$page" | grep -oE '\]\([^):]+\)' | sed 's/^..//; s/.$//')
    [ "$page" = README.md ] || expect_in README.md "($page)"
done
