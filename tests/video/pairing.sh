#!/usr/bin/env bash
# Each way of misleading the pairing, made losslessly, so that the right pairs are identical. The
# source is a real clip if ../shared/data is there.
# shellcheck source=tests/video/common.sh
. "$(dirname "$0")/common.sh"

X264=(-c:v libx264 -qp 0 -preset ultrafast -g 10)
RENUMBER=setpts=N/FRAME_RATE/TB
DROP="select='not(between(n,10,12)+eq(n,30))'"
ODD_NAME="http:it's \"a\" %d.mkv"

# The made picture takes the clip's rate as it is read, or some of its frames would be doubled.
if [ -d "$DATA" ]; then source=(-i "$DATA/carphone_pristine.mp4"); else read -ra source <<<"-r 30000/1001 $(made 176x144 48)"; fi
ff "${source[@]}" -frames:v 48 -r 30000/1001 "${X264[@]}" ref.mp4
ff -i ref.mp4 -c copy remux.mkv -c copy "./$ODD_NAME" -c copy remux.ts -c copy bare.h264 \
    -c copy -metadata:s:v rotate=90 tag90.mp4 -c copy -metadata:s:v rotate=180 tag180.mp4 \
    -c copy -metadata:s:v rotate=270 tag270.mp4 \
    -vf "select='not(mod(n,2))'" -r 15000/1001 half.y4m \
    -vf "select='mod(n,2)',setpts=N/15/TB" -r 15 odd_half.y4m \
    -vf fps=24 film.y4m \
    -vf fps=60000/1001 double.y4m \
    -vf setpts=N/25/TB -r 25 slowed.y4m \
    -vf "$DROP,setpts=N/20/TB" -r 20 slowed_dropped.y4m \
    -frames:v 20 short.y4m \
    -vf "trim=start_frame=5,$RENUMBER" headless.y4m \
    -vf "trim=start_frame=38:end_frame=46,$RENUMBER" excerpt.y4m \
    -vf "$DROP,$RENUMBER" closed.y4m \
    -vf "$DROP" -fps_mode passthrough "${X264[@]}" kept.mkv \
    -vf "$DROP,fps=30000/1001" filled.y4m \
    -vf scale=88:72 small.y4m \
    -vf format=yuv420p10 -strict -1 ten.y4m \
    -vf scale=out_range=full -color_range pc "${X264[@]}" full.mp4 \
    -vf format=yuv444p,crop=175:143:0:0 odd.y4m \
    -vf format=yuv444p,crop=175:143:0:0,pad=176:144 padded.y4m \
    -vf format=yuv444p,crop=174:142:0:0 trimmed.y4m \
    -vf setfield=tff interlaced.y4m \
    -vf setfield=tff,yadif deinterlaced.y4m \
    -frames:v 1 -vf scale=320:320 cover.png
ff -f lavfi -t 2 -i sine -itsoffset 0.4 -i ref.mp4 -i cover.png -i small.y4m -i full.mp4 \
    -f lavfi -t 0.4 -i mandelbrot=size=176x144:rate=30 \
    -map 0 -map 1 -c:v copy -c:a pcm_s16le late.mkv \
    -map 2 -map 1 -c copy -disposition:v:0 attached_pic cover.mp4 \
    -map 2 -map 1 -c copy cover.mkv \
    -map 3 -vf scale=176:144:flags=bicubic enlarged.y4m \
    -map 4 -vf scale=out_range=limited,format=yuv420p limited.y4m \
    -map 5 -pix_fmt yuv420p other.y4m
ff -i tag90.mp4 -i tag180.mp4 -i tag270.mp4 -i late.mkv -map 0 baked90.y4m -map 1 baked180.y4m \
    -map 2 baked270.y4m -map 3:v -map 3:a -fps_mode cfr -c:a copy "${X264[@]}" late_filled.mov

manifest ref.mp4 remux.{mkv,ts} bare.h264 "$ODD_NAME" late.mkv late_filled.mov cover.{mp4,mkv} kept.mkv full.mp4 tag90.mp4 \
    {half,odd_half,film,double,slowed,slowed_dropped,short,headless,excerpt,closed,filled}.y4m \
    {small,enlarged,ten,limited,other}.y4m
for angle in 90 180 270; do manifest tag$angle.mp4 baked$angle.y4m; done
manifest odd.y4m padded.y4m trimmed.y4m
manifest interlaced.y4m deinterlaced.y4m
manifest excerpt.y4m ref.mp4
video --manifest pairs.csv

same() { row "$1" ".identical and .psnr_y == null and .ssim_all == 1 and (.unrelated | not) and ($2)"; }
WHOLE='.frames == 48 and .warnings == []'
GAPS='.missing == [{first: 10, last: 12}, {first: 30, last: 30}] and says("missing 4 of")'

for name in remux.{mkv,ts} bare.h264 "$ODD_NAME"; do same "$name" "$WHOLE"; done
same late.mkv "$WHOLE and says(\"starts 0.40 s after its audio\")"
same late_filled.mov '.missing_frames == 0 and .frames - .repeated_frames == 48'
for name in cover.{mp4,mkv}; do same $name "$WHOLE and says(\"cover art\")"; done
same half.y4m '.frames == 24 and .missing_frames == 24 and .missing[0].first == 1 and says("frame rate")'
same odd_half.y4m '.frames == 24 and .missing[0] == {first: 0, last: 0}'
same film.y4m '.frames == .distorted_frames and .repeated_frames == 0'
same double.y4m '.missing_frames == 0 and .repeated_frames >= 47'
same slowed.y4m "$WHOLE"
same short.y4m '.frames == 20 and .missing == [{first: 20, last: 47}]'
same headless.y4m '.frames == 43 and .missing == [{first: 0, last: 4}]'
same excerpt.y4m '.frames == 8 and .missing == [{first: 0, last: 37}, {first: 46, last: 47}]'
same ref.mp4 '.frames == 8 and .extra_frames == 40'
for name in closed.y4m kept.mkv slowed_dropped.y4m; do same $name ".frames == 44 and $GAPS"; done
same filled.y4m ".frames == 48 and .repeated_frames == 4 and $GAPS"
same ten.y4m "$WHOLE and .bits == 10"
for angle in 90 180 270; do same baked$angle.y4m "$WHOLE and says(\"rotated the reference\")"; done
same tag90.mp4 'says("rotation tags differ")'
same padded.y4m "$WHOLE and .width == 175 and says(\"cropped the distorted clip\")"
same trimmed.y4m "$WHOLE and .width == 174 and says(\"cropped the reference\")"
row deinterlaced.y4m '.frames == 48 and any(.warnings[]; contains("interlaced"))'
row other.y4m '.unrelated and says("unrelated")'

# These two lose something, so they must score what ffmpeg's own conversion does.
scores_of() { jq -c --arg name "$1" 'select(.distorted == $name) | [.psnr_y, .psnr_avg, .ssim_all]' out; }
row small.y4m "$WHOLE and [.psnr_y, .psnr_avg, .ssim_all] == $(scores_of enlarged.y4m) and says(\"scaled\")"
row full.mp4 "$WHOLE and [.psnr_y, .psnr_avg, .ssim_all] == $(scores_of limited.y4m) and says(\"limited range\")"
