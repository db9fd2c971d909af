#!/usr/bin/env bash
# generate.sh NM LIBRARY HEADER PREFIX OUTPUT: writes the part of a client library that comes from
# NVIDIA's toolkit: a refusal for each function of LIBRARY, and the names of HEADER's errors.
set -euo pipefail
{
    echo '#include "remote/client/refusal.h"'
    # Where the toolkit lacks the library, the loader names a missing function instead.
    [ ! -e "$2" ] ||
        "$1" -D --defined-only "$2" | sed -nE 's/.* T (cu[A-Za-z0-9_]+)(@.*)?$/REFUSED(\1)/p' | sort -u
    echo 'const struct error_name ERROR_NAMES[] = {'
    sed -nE "s/^ *(($4)[A-Za-z_]*) *= *([0-9]+).*/{\\3, \"\\1\"},/p" "$3"
    echo '{0, 0}};'
} >"$5"
