#include "remote/client/refusal.h"

#include "base/status.h"

#include <stdatomic.h>

enum { MOST_REFUSALS = 10 };

static const struct {
    const char *words[3], *cause;
} CAUSES[] = {
    {{"anaged", "Prefetch", "Advise"},
     "managed memory needs the GPU on the program's own host; use cudaMalloc and cudaMemcpy"},
    {{"mapped", "GetDevicePointer"},
     "a kernel on the server cannot reach this program's host memory; use cudaMemcpy"},
    {{"Ipc", "interprocess"}, "each client's memory and events are its own"},
    {{"Graph", "Capture"}, "graphs are not forwarded"},
    {{"Tex", "Surf", "Array"}, "textures, surfaces and arrays are not forwarded"},
};

static const char *cause_of(const char *what)
{
    for (int i = 0; i < COUNT(CAUSES); i++)
        for (int j = 0; j < COUNT(CAUSES[i].words); j++)
            if (CAUSES[i].words[j] && strstr(what, CAUSES[i].words[j]))
                return CAUSES[i].cause;
    return "it is not forwarded";
}

void say_refusal(const char *what)
{
    static atomic_int said;
    if (said < MOST_REFUSALS && said++ < MOST_REFUSALS)
        say("%s does not work through a GPU server: %s", what, cause_of(what));
}

const char *error_name(int code)
{
    const struct error_name *error = ERROR_NAMES;
    while (error->name && error->code != code)
        error++;
    return error->name;
}

const char *error_text(int code)
{
    static const struct error_name TEXTS[] = {
        {0, "no error"},
        {1, "invalid argument"},
        {2, "out of memory"},
        {9, "invalid configuration argument"},
        {13, "invalid device symbol"},
        {46, "the GPU server cannot be reached, or has ended this client"},
        {98, "invalid device function"},
        {100, "there is no CUDA device"},
        {101, "invalid device ordinal"},
        {209, "the program has no code for this device"},
        {400, "invalid resource handle"},
        {600, "device not ready"},
        {700, "a kernel made an illegal memory access"},
        {710, "a kernel's assertion failed"},
        {719, "a kernel failed"},
        {801, "operation not supported"},
    };
    for (int i = 0; i < COUNT(TEXTS); i++)
        if (TEXTS[i].code == code)
            return TEXTS[i].name;
    return error_name(code);
}
