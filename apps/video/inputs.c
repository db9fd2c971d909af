#include "video/inputs.h"

#include <errno.h>
#include <fts.h>
#include <libavformat/avformat.h>
#include <limits.h>
#include <unistd.h>

static const char EXTENSIONS[] =
    "264,265,3g2,3gp,asf,avi,dv,f4v,flv,h264,h265,hevc,ivf,m2ts,m2v,m4v,"
    "mjpeg,mkv,mov,mp4,mpeg,mpg,mts,mxf,nut,ogv,rm,rmvb,ts,vob,webm,wmv,y4m";

static const char *absolute(struct arena *arena, const char *folder, const char *name)
{
    char current[PATH_MAX];
    if (!name || *name == '/')
        return name;
    if (!folder)
        folder = getcwd(current, sizeof current) ? current : ".";
    return arena_format(arena, "%s/%s", folder, name);
}

struct input input_of(struct arena *arena, const char *folder, const char *reference,
                      const char *distorted)
{
    return (struct input){{reference, distorted},
                          {absolute(arena, folder, reference), absolute(arena, folder, distorted)}};
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A folder that cannot be read gets a row, so that its clips are not left out in silence. */
bool inputs_in_folder(struct arena *arena, const char *folder, input_list *inputs,
                      struct yoke_status *status)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return status_fail(status, "cannot read '%.300s': %s", folder, strerror(errno));
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
        if (entry->fts_level > FTS_ROOTLEVEL && *entry->fts_name == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR ||
                 (!is_folder && av_match_ext(entry->fts_name, EXTENSIONS)))
            PUSH(arena, *inputs,
                 input_of(arena, NULL, NULL, arena_format(arena, "%s", entry->fts_path)));
    }
    fts_close(walk);
    return inputs->count ||
           status_fail(status, "'%.300s' holds no file with a video's extension, such as .mp4",
                       folder);
}
