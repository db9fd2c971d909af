/* The normal heart, and the built-in cases, each as the settings file that changes it. */
#include "ecg/settings.h"

#include "base/common.h"

#include <strings.h>

const struct settings NORMAL_CASE = {
    .tissues =
        {
            /* Muscle: speed along and across, height, rise, duration and fall. */
            [SINUS_NODE] = {0.3, 0.3, 70, 12, 220, 200, .rate = 60},
            [ATRIA] = {1.1, 0.9, 85, 8, 260, 240, .rate = 0},
            [VENTRICLES] = {0.62, 0.27, 100, 12, 350, 240, .rate = 0},
            [BORDER_ZONE] = {0.5, 0.2, 75, 14, 325, 240, .rate = 0},
            [AV_NODE] = {.speed = 0.09, .refractory = 250, .slowing = 1, .recovery = 100},
            [HIS_BUNDLE] = {.speed = 1.5, .refractory = 330, .rate = 35},
            [LEFT_BUNDLE] = {.speed = 2, .refractory = 360},
            [ANTERIOR_FASCICLE] = {.speed = 4, .refractory = 360},
            [POSTERIOR_FASCICLE] = {.speed = 4, .refractory = 360},
            [RIGHT_BUNDLE] = {.speed = 2.5, .refractory = 380},
            [LEFT_PURKINJE] = {.speed = 1.3, .refractory = 360},
            [RIGHT_PURKINJE] = {.speed = 1.3, .refractory = 360},
            [ACCESSORY_PATH] = {.speed = 0, .refractory = 280},
        },
    .fibre_turn = 120,
    .wall_gradient = 48,
    .apex_gradient = 5,
    .left_entry = 12,
    .right_entry = 20,
    .accessory = {.angle = 135, .depth = 2},
    .infarct = {.site = {.angle = 130, .level = 0.7, .depth = 0.5}, .border = 10},
    .stimulus = {.site = {.angle = 180, .level = 0.8, .depth = 1}, .start = 100, .interval = 800},
    .body = {.lungs = 0.2, .blood = 3, .cells = 0.4},
    .duration = 1000,
};

static const struct {
    const char *name, *text;
} CASES[] = {
    {"normal", "format = 1\n"},
    {"lbbb", "[left-bundle]\n"
             "speed = 0\n"
             "[anterior-fascicle]\n"
             "speed = 0\n"
             "[posterior-fascicle]\n"
             "speed = 0\n"
             "[ventricles]\n"
             "wall-gradient = 30\n"},
    {"rbbb", "[right-bundle]\n"
             "speed = 0\n"},
    {"wpw", "[accessory-path]\n"
            "speed = 0.3\n"},
    {"infarct", "[infarct]\n"
                "radius = 22\n"},
    {"av-block", "[sinus-node]\n"
                 "rate = 75\n"
                 "[av-node]\n"
                 "speed = 0.04\n"
                 "refractory = 550\n"
                 "recovery = 150\n"
                 "[record]\n"
                 "duration = 10000\n"},
};

const char *case_text(const char *name)
{
    for (int i = 0; i < COUNT(CASES); i++)
        if (strcasecmp(name, CASES[i].name) == 0)
            return CASES[i].text;
    return NULL;
}
