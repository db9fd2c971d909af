# Measures one beat of a CSV as a reader of ECGs would, and prints JSON. It knows nothing of the model.
function abs(x) { return x < 0 ? -x : x }

function describe(lead,    t, v, high, low, area, phases, peak, wide, half, tail, twave) {
    for (t = onset; t <= end; t++) {
        v = mv[lead, t]; area += v
        if (v > high) high = v
        if (v < low) low = v
        if (v * peak < 0) { if (abs(peak) > 0.08) phases = phases sprintf("%.2f,", peak); peak = 0 }
        if (abs(v) > abs(peak)) peak = v
        tail = v < -0.03 ? tail + 1 : t < end - 30 ? 0 : tail
    }
    if (abs(peak) > 0.08) phases = phases sprintf("%.2f,", peak)
    sub(/,$/, "", phases)
    for (t = end; t >= onset; t--) {
        wide += mv[lead, t] > 0.1
        if (mv[lead, t] > high / 2) half = t - onset
    }
    for (t = end + 40; t <= t_end; t++) if (abs(mv[lead, t]) > abs(twave)) twave = mv[lead, t]
    printf "\"%s\": {\"r\": %f, \"s\": %f, \"area\": %f, \"phases\": [%s], \"r_ms\": %d, \"s_ms\": %d,\n",
        names[lead], high, low, area, phases, wide, tail
    printf "  \"to_half_r_ms\": %d, \"at_30_ms\": %f, \"st\": %f, \"t\": %f},\n", half,
        mv[lead, onset + 30], mv[lead, end + 40], twave
    return area
}

BEGIN { FS = "," }
NR == 1 { split($0, names); next }
{
    for (lead = 2; lead <= 13; lead++) {
        mv[lead, $1] = $lead; size[$1] += $lead ^ 2; slope[$1] += ($lead - mv[lead, $1 - 1]) ^ 2
    }
    size[$1] = sqrt(size[$1]); slope[$1] = sqrt(slope[$1])
    if (size[$1] > 0.05) t_end = $1
    if (!p_onset && size[$1] > 0.01) p_onset = $1
}
END {
    for (t = p_onset; t < p_onset + 70; t++) if (size[t] > p_size) p_size = size[t]
    for (onset = t; size[onset] < 1.5 * p_size; onset++) if (onset > NR) exit 1
    for (end = t = onset; t < end + 15; t++) if (slope[t] > 0.012) end = t
    while (size[onset] - size[onset - 1] > 0.003) onset--
    printf "{"
    for (lead = 2; lead <= 13; lead++) areas[names[lead]] = describe(lead)
    printf "\"pr\": %d, \"qrs\": %d, \"qt\": %d, \"axis\": %f}\n", onset - p_onset, end - onset, t_end - onset,
        atan2(areas["aVF"] * 2 / sqrt(3), areas["I"]) * 45 / atan2(1, 1)
}
