/* Writes the 12 leads as CSV, as EDF+, and as a WFDB record. */
#include "ecg/result.h"

#include "base/common.h"
#include "base/files.h"
#include "common/output.h"

#include <edflib.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A sample is 16 bits of microvolts. */
enum { PER_MV = 1000, LARGEST = 32000, RATE = 1000 };

void write_csv(const struct result *result, FILE *file)
{
    const struct leads *leads = &result->record.whole;
    fputs("time_ms", file);
    for (int lead = 0; lead < LEADS; lead++)
        fprintf(file, ",%s", LEAD_NAMES[lead]);
    for (int sample = 0; sample < leads->samples; sample++) {
        fprintf(file, "\n%d", sample);
        for (int lead = 0; lead < LEADS; lead++) /* adding 0 takes the sign off a zero */
            fprintf(file, ",%.6f", round(leads->mv[lead][sample] * 1e6) / 1e6 + 0.0);
    }
    fputc('\n', file);
}

/* As [lead][sample]. */
static short *digitise(const struct result *result, const char *path, struct yoke_status *status)
{
    const struct leads *leads = &result->record.whole;
    short *digits = NEW_ARRAY(result->arena, short, LEADS * leads->samples);
    for (int lead = 0; lead < LEADS; lead++)
        for (int sample = 0; sample < leads->samples; sample++) {
            double value = round((double)leads->mv[lead][sample] * PER_MV);
            if (!(fabs(value) <= LARGEST)) {
                status_fail(status,
                            "cannot write '%.300s': %s is past its range of 32 mV; use .csv", path,
                            LEAD_NAMES[lead]);
                return NULL;
            }
            digits[lead * leads->samples + sample] = (short)value;
        }
    return digits;
}

/* The longest data record, up to a second, of which the signal is a whole number. */
static int samples_in_record(int samples)
{
    int size = RATE;
    while (samples % size || RATE % size)
        size--;
    return size;
}

static bool put_edf(const char *path, short *digits, int samples)
{
    int size = samples_in_record(samples);
    double most_mv = (double)LARGEST / PER_MV;
    int edf = edfopen_file_writeonly(path, EDFLIB_FILETYPE_EDFPLUS, LEADS);
    if (edf < 0)
        return false;
    /* EDF+'s date for an unknown one keeps the file the same from run to run. */
    int error = edf_set_datarecord_duration(edf, size * 100) | edf_set_equipment(edf, "yoke") |
                edf_set_startdatetime(edf, 1985, 1, 1, 0, 0, 0);
    for (int lead = 0; lead < LEADS; lead++) {
        char label[17];
        snprintf(label, sizeof label, "ECG %s", LEAD_NAMES[lead]);
        error |= edf_set_label(edf, lead, label) | edf_set_samplefrequency(edf, lead, size) |
                 edf_set_physical_dimension(edf, lead, "mV") |
                 edf_set_digital_minimum(edf, lead, -LARGEST) |
                 edf_set_digital_maximum(edf, lead, LARGEST) |
                 edf_set_physical_minimum(edf, lead, -most_mv) |
                 edf_set_physical_maximum(edf, lead, most_mv);
    }
    for (int first = 0; first < samples && !error; first += size)
        for (int lead = 0; lead < LEADS; lead++)
            error |= edfwrite_digital_short_samples(edf, digits + lead * samples + first);
    return (edfclose_file(edf) | error) == 0;
}

/* EDFlib opens a file by name and misses a full disk, so it writes to memory first. */
bool write_edf(const struct result *result, const char *path, struct yoke_status *status)
{
    short *digits = digitise(result, path, status);
    if (!digits)
        return false;
    int memory = memfd_create("edf", MFD_CLOEXEC);
    const char *name = arena_format(result->arena, "/proc/self/fd/%d", memory);
    size_t bytes = 0;
    char *contents =
        put_edf(name, digits, result->record.whole.samples) ? file_read(name, &bytes) : NULL;
    if (memory >= 0)
        close(memory);
    if (!contents)
        return status_fail(status, "cannot write '%.300s': EDFlib failed", path);
    struct output output;
    bool ok = output_open(&output, path, status);
    if (ok)
        fwrite(contents, 1, bytes, output.file);
    free(contents);
    return ok && output_close(&output, status);
}

static void put_header(FILE *file, const char *record, const short *digits, int samples)
{
    fprintf(file, "%s %d %d %d\n", record, LEADS, RATE, samples);
    for (int lead = 0; lead < LEADS; lead++) {
        unsigned short checksum = 0;
        for (int sample = 0; sample < samples; sample++)
            checksum += digits[lead * samples + sample];
        fprintf(file, "%s.dat 16 %d(0)/mV 16 0 %d %d 0 %s\n", record, PER_MV,
                digits[lead * samples], (short)checksum, LEAD_NAMES[lead]);
    }
    fputs("# Simulated by yoke ecg\n", file);
}

/* Format 16 has the leads interleaved, each with its low byte first. */
bool write_wfdb(const struct result *result, const char *path, struct yoke_status *status)
{
    const char *stem = arena_copy(result->arena, path, strlen(path) - strlen(".hea"));
    const short *digits = digitise(result, path, status);
    int samples = result->record.whole.samples;
    struct output output;
    if (!digits || !output_open(&output, arena_format(result->arena, "%s.dat", stem), status))
        return false;
    for (int sample = 0; sample < samples; sample++)
        for (int lead = 0; lead < LEADS; lead++) {
            unsigned short bits = digits[lead * samples + sample];
            fwrite((unsigned char[]){bits & 0xff, bits >> 8}, 2, 1, output.file);
        }
    if (!output_close(&output, status) ||
        !output_open(&output, arena_format(result->arena, "%s.hea", stem), status))
        return false;
    put_header(output.file, basename(stem), digits, samples);
    return output_close(&output, status);
}
