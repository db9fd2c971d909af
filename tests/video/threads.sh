#!/usr/bin/env bash
# All that threads share: the stream's stages, the open files that pieces hand on, the progress, the
# journal and the decoders' own threads. The scores are those of one piece on one thread.
# shellcheck source=tests/video/common.sh disable=SC2046
. "$(dirname "$0")/common.sh"

# Long enough to be kept open. The copy starts between two key frames, so it has an edit list.
ff $(made 32x32 1050) -f lavfi -t 1 -i sine -preset superfast -g 75 long.mp4
ff -ss 0.3 -i long.mp4 -c copy edited.mp4 -an -frames:v 40 short.mp4 -an -frames:v 40 short.y4m
manifest long.mp4 edited.mp4 absent.mp4
manifest short.y4m short.mp4
manifest "" long.mp4
JOB=(yoke video --json --manifest pairs.csv)

run_expecting 1 env OMP_NUM_THREADS=1 "${JOB[@]}" --piece 1000 --frames expected.csv
row edited.mp4 '.identical and .missing == [{first: 0, last: 7}]'
mv out expected
run_expecting 1 env OMP_NUM_THREADS=3 "${JOB[@]}" --piece 0 --frames frames.csv --out page.html \
    --journal journal --report report.json
diff expected out >&2 && diff expected.csv frames.csv >&2 || fail "the scores differ"
expect_json report.json '.streams[0].stages[] | select(.name == "score") | .items > 25'

# One short pair is too little for the stream, so its decoder gets the threads.
video short.y4m short.mp4
diff <(sed -n 3p expected) out >&2 || fail "the decoder's threads change the scores"
