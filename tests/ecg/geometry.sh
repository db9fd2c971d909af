#!/usr/bin/env bash
# Users' own surfaces and times.
# shellcheck source=tests/ecg/common.sh
. "$(dirname "$0")/common.sh"

# As the wave crosses, the dipole's integral is 0.4 * 100 mV * the volume / the speed. In the middle
# of a sphere, a dipole p puts 6 p / (4 pi R^2) between the poles.
test_a_plane_wave_in_a_sphere_gives_the_closed_form() {
    phantom body 30 12
    ecg --geometry body --duration 110 --out leads.csv --json
    local volume
    volume=$(jq '.cells * 3.375' out)
    expect_near "$volume / (4.18879 * 30 ^ 3)" 0.97 0.02
    expect_near "$(awk -F, '{ sum += $2 } END { print sum }' leads.csv) / (40 * $volume * 6 / (12.5664 * 150 ^ 2))" 1 0.01
}

# each_surface AWK: `node` and `triangle` tell the rows apart.
each_surface() {
    local file
    rm -rf changed
    cp -r body changed
    for file in body/*.tri; do
        awk "{ part += NF == 1; node = NF > 1 && part == 1; triangle = NF > 1 && part == 2 } $1 { print }" \
            "$file" >"changed/${file#*/}"
    done
}

same_as_clean() {
    ecg "${SMALL[@]}" --geometry changed --out changed.csv "$@"
    cmp clean.csv changed.csv
}

test_winding_and_units_change_nothing() {
    small_body
    ecg "${SMALL[@]}" --out clean.csv
    each_surface 'triangle { t = $2; $2 = $3; $3 = t }'
    same_as_clean
    each_surface 'node { for (i = 2; i <= 4; i++) $i /= 1000 }'
    same_as_clean
    cp body/heart.tri changed
    same_as_clean
    each_surface 'node { for (i = 2; i <= 4; i++) $i /= 10 }'
    refuses 1 "is 30 long, which is no person's in metres or millimetres" --geometry changed
    same_as_clean --units cm
}

test_files_read_as_spreadsheets_save_them() {
    small_body
    ecg "${SMALL[@]}" --out clean.csv
    each_surface 'NR == 1 { print "\357\273\277My surface;;;\r" } { gsub(/ /, ";"); gsub(/\./, ","); $0 = $0 ";\r\n;;\r" }'
    same_as_clean
    each_surface 'END { print "notes: 1-98" } { gsub(/ /, ", ") }'
    mv changed/thorax.tri changed/TORSO.TRI
    same_as_clean
    ecg --torso body/thorax.tri --heart body/heart.tri --lung body/lung.tri --activation body/depol.txt \
        --electrodes body/electrodes.tsv --spacing 4 --duration 400 --out changed.csv
    cmp clean.csv changed.csv
}

test_recovery_times_place_the_t_wave() {
    small_body
    awk '{ print NR == 1 ? $0 : 300 - $1 }' body/depol.txt >body/beat.rep
    ecg "${SMALL[@]}" --out leads.csv
    expect_near "$(awk -F, '$1 > 100 && $2 > most { most = $2; at = $1 } END { print at }' <(tail -n +2 leads.csv))" 250 5
}

test_bad_surfaces_are_refused_by_name() {
    small_body
    each_surface 'FILENAME ~ /lung/ && part == 2 { if (NF == 1) $1--; else if ($1 == 1) next }'
    refuses 1 "the surface in 'changed/lung.tri' is open: the edge from node 1 to 2 has 1 triangle" --geometry changed
    each_surface 'FILENAME ~ /heart/ && node { $2 += 140 }'
    refuses 1 "of 'changed/heart.tri' is outside the torso" --geometry changed
    each_surface 'FILENAME ~ /heart/ && node { $4 = 0 }'
    refuses 1 "the surface in 'changed/heart.tri' is flat" --geometry changed
    each_surface 'NR == 5 { $3 = "nan" }'
    refuses 1 "cannot read 'changed/thorax.tri': line 5: " --geometry changed
    each_surface 'NR == 1 { $1 = 2000000000 }'
    refuses 1 "the count of nodes must be from 4 to 20000" --geometry changed
    refuses 1 "hold the same surface" --geometry body --lung body/lung.tri --cavity body/lung.tri
    refuses 1 "past the limit of 5 million cells" --geometry body --units m
}

test_what_is_missing_or_unclear_is_named() {
    small_body
    refuses 1 "needs --torso" --heart body/heart.tri
    refuses 2 "--case lbbb is of the built-in heart" --geometry body --case lbbb
    awk '{ print NR == 1 ? $0 : $1 / 1000 }' body/depol.txt >body/seconds.dep
    refuses 1 "choose with --activation" --geometry body
    refuses 1 "as if in seconds" --geometry body --activation body/seconds.dep
    refuses 1 "after it fires" --geometry body --activation body/depol.txt --recovery body/depol.txt
}

run_tests "$@"
