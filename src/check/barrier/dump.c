/* The barrier check's artifacts: enough for a vendor to repeat a fault without adit. */
#include "check/barrier/barrier.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "os/files.h"

static bool cannot_write(const char *path, adit_error *err)
{
    return adit_fail(err, ADIT_E_SYSTEM,
                     "%.512s cannot be written: %s; give --artifacts another folder", path,
                     strerror(errno));
}

static bool join(char path[PATH_MAX], const char *folder, const char *name, adit_error *err)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return cannot_write(folder, err);
}

/* Makes the folders above it too. */
static bool make_folder(const char *folder, adit_error *err)
{
    char path[PATH_MAX];
    return join(path, folder, "", err) &&
           (adit_folders_make(path, false) || cannot_write(folder, err));
}

typedef struct output {
    FILE *file;
    char path[PATH_MAX];
} output;

static bool output_open(output *out, const char *folder, const char *name, adit_error *err)
{
    if (!join(out->path, folder, name, err))
        return false;
    out->file = fopen(out->path, "wb");
    return out->file || cannot_write(out->path, err);
}

static bool output_close(output *out, adit_error *err)
{
    const bool written = !ferror(out->file);
    return (fclose(out->file) == 0 && written) || cannot_write(out->path, err);
}

static bool write_blob(const char *folder, const char *name, adit_blob blob, adit_error *err)
{
    output out;
    if (!output_open(&out, folder, name, err))
        return false;
    fwrite(blob.data, 1, blob.size, out.file);
    return output_close(&out, err);
}

/* The text that OpenCL is given is also what nvcc made the PTX from, less one system header. */
static bool write_source(const char *folder, const char *name, const char *text, bool by_nvcc,
                         adit_error *err)
{
    output out;
    if (!output_open(&out, folder, name, err))
        return false;
    fprintf(out.file, "%s%s", by_nvcc ? "#include <stdint.h>\n" : "", text);
    return output_close(&out, err);
}

static bool dump_variant(const adit_barrier_findings *findings, const adit_barrier_outcome *o,
                         adit_error *err)
{
    const adit_probe *probe = findings->probe;
    const adit_image *image = o->variant->image;
    const bool by_nvcc = probe->info->capability > 0;
    const char *binary = by_nvcc ? "kernel.cubin" : "kernel.bin";
    const adit_program_facts built = o->program ? adit_program_inspect(probe->dev, o->program)
                                                : (adit_program_facts){.log = o->error.message};
    const char *source = built.source ? built.source_name : by_nvcc ? "kernel.cu" : "kernel.cl";
    const char *text = built.source ? built.source : adit_image_source(image).data;
    char folder[PATH_MAX];
    output out;
    if (!join(folder, probe->artifacts, o->variant->name, err) || !make_folder(folder, err) ||
        !write_source(folder, source, text, by_nvcc, err) ||
        (by_nvcc && !write_blob(folder, "kernel.ptx", adit_image_compiled(image), err)) ||
        (built.binary.size > 0 && !write_blob(folder, binary, built.binary, err)) ||
        !write_blob(folder, "build.log", (adit_blob){built.log, strlen(built.log)}, err) ||
        !output_open(&out, folder, "metadata.txt", err))
        return false;

    fprintf(out.file, "name: %s\n", o->variant->name);
    adit_barrier_print_build(out.file, findings, o, ": ", "\n");
    fprintf(out.file, "source: %s\nbinary: %s\nbuild_options: %s\nbuild_log: build.log\n", source,
            built.binary.size > 0 ? binary : "unavailable",
            by_nvcc ? "nvcc -O3 -ptx for kernel.ptx; the driver's defaults for the binary"
                    : "none");
    return output_close(&out, err);
}

bool adit_barrier_dump(const adit_barrier_findings *findings, adit_error *err)
{
    const char *folder = findings->probe->artifacts;
    output out;
    if (!make_folder(folder, err) || !output_open(&out, folder, "stdout.txt", err))
        return false;
    adit_barrier_print(out.file, findings);
    if (!output_close(&out, err))
        return false;

    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++)
        if (!dump_variant(findings, &findings->outcomes[i], err))
            return false;

    if (!output_open(&out, folder, "manifest.txt", err))
        return false;
    fprintf(out.file, "folder: %s\n", folder);
    for (size_t i = 0; i < ADIT_BARRIER_VARIANTS; i++) {
        const char *name = findings->outcomes[i].variant->name;
        fprintf(out.file, "%s: %s/%s\n", name, folder, name);
    }
    return output_close(&out, err);
}
