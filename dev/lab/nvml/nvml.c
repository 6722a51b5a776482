/* A simulated libnvidia-ml.so.1, written against the public header. It has what Slurm's gpu/nvml plugin calls.
 * It reads the files in /run/lab-gpus that bin/nvidia-smi describes, and gives the same UUIDs and PCI addresses.
 */
#define _GNU_SOURCE
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *MD5Data(const void *data, size_t size, char *hex); /* of libmd, which every Debian has */

enum { MAX_CARDS = 16, MAX_INSTANCES = 7, LINKS = 12, MAX_TEXT = 4096 };

/* The handle of a card has no profile. That of a MIG device has its card as parent. */
struct device {
    struct card *parent;
    char profile[32];
    unsigned gpu_instance;
};
struct card {
    int index, minor, mig, instance_count;
    char model[64];
    struct device whole, instances[MAX_INSTANCES];
};
static struct card cards[MAX_CARDS];
static int count;

static void read_state(const char *name, char *text) {
    char path[64];
    snprintf(path, sizeof path, "/run/lab-gpus/%s", name);
    FILE *file = fopen(path, "r");
    text[file ? fread(text, 1, MAX_TEXT - 1, file) : 0] = 0;
    if (file) fclose(file);
}

static int has_fault(const char *name, const struct card *card) {
    char faults[MAX_TEXT], wanted[64], *rest;
    read_state("fault", faults);
    snprintf(wanted, sizeof wanted, card ? "%s %d" : "%s", name, card ? card->minor : 0);
    for (char *line = strtok_r(faults, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (!strcmp(line, wanted)) return 1;
    return 0;
}

static void read_instances(struct card *card, char *words) {
    char *rest;
    for (char *word = strtok_r(words, " +\n", &rest); word && card->instance_count < MAX_INSTANCES; word = strtok_r(NULL, " +\n", &rest)) {
        struct device *instance = &card->instances[card->instance_count];
        instance->parent = card;
        card->instance_count += sscanf(word, "%31[^@]@%u", instance->profile, &instance->gpu_instance) == 2;
    }
}

/* slurmd stays up while nvidia-smi changes the cards, so each count reads the files again. */
static void load(void) {
    char lines[MAX_TEXT], layout[MAX_TEXT], name[32], *rest;
    read_state("cards", lines);
    count = 0;
    for (char *line = strtok_r(lines, "\n", &rest); line && count < MAX_CARDS; line = strtok_r(NULL, "\n", &rest)) {
        struct card *card = &cards[count];
        *card = (struct card){.index = count, .whole.parent = card};
        if (sscanf(line, "%d=%63[^+]", &card->minor, card->model) != 2) continue;
        for (char *at = card->model; (at = strchr(at, '_'));) *at = ' ';
        snprintf(name, sizeof name, "mig.%d", card->minor);
        read_state(name, layout);
        card->mig = *layout ? *layout == 'E' : strchr(line, '+') != NULL;
        read_instances(card, *layout ? layout : strchrnul(line, '+'));
        count++;
    }
}

static nvmlReturn_t say(char *to, unsigned size, const char *format, ...) {
    va_list values;
    va_start(values, format);
    unsigned needed = vsnprintf(to, size, format, values);
    va_end(values);
    return needed < size ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

static nvmlReturn_t pci_of(int index, nvmlPciInfo_t *pci) {
    *pci = (nvmlPciInfo_t){.bus = 0x17 + 0x20 * index};
    sprintf(pci->busIdLegacy, "0000:%02X:00.0", pci->bus & 0xff);
    return say(pci->busId, sizeof pci->busId, "00000000:%02X:00.0", pci->bus);
}

static int has_mig(const struct card *card) { return strstr(card->model, "A100") || strstr(card->model, "H100"); }
static int has_links(const struct card *card) { return strstr(card->model, "SXM") && count > 1 && !card->mig; }

/* Defines device and card, and returns early for a lost card or where the condition does not hold. */
#define OPEN(handle, condition)                                   \
    struct device *device = (struct device *)(handle);            \
    if (!device) return NVML_ERROR_INVALID_ARGUMENT;              \
    struct card *card = device->parent;                           \
    if (has_fault("lost", card)) return NVML_ERROR_GPU_IS_LOST;   \
    if (!(condition)) return NVML_ERROR_NOT_SUPPORTED
#define GETTER(name, type, condition, value) \
    nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t handle, type *to) { OPEN(handle, condition); *to = (value); return NVML_SUCCESS; }

nvmlReturn_t nvmlInit_v2(void) {
    if (has_fault("mismatch", NULL)) return NVML_ERROR_LIB_RM_VERSION_MISMATCH;
    load();
    return count ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}
nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }
const char *nvmlErrorString(nvmlReturn_t code) {
    switch (code) {
    case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
    case NVML_ERROR_DRIVER_NOT_LOADED: return "Driver Not Loaded";
    case NVML_ERROR_GPU_IS_LOST: return "GPU is lost";
    case NVML_ERROR_LIB_RM_VERSION_MISMATCH: return "Driver/library version mismatch";
    default: return "Unknown Error";
    }
}
nvmlReturn_t nvmlSystemGetDriverVersion(char *to, unsigned size) { return say(to, size, "580.178.04"); }
nvmlReturn_t nvmlSystemGetNVMLVersion(char *to, unsigned size) { return say(to, size, "13.580.178.04"); }
nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *to) { load(); *to = count; return NVML_SUCCESS; }

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *to) {
    OPEN(index < (unsigned)count ? &cards[index].whole : NULL, 1);
    *to = (nvmlDevice_t)device;
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t handle, char *to, unsigned size) {
    OPEN(handle, 1);
    char host[64], seed[128], hex[33];
    gethostname(host, sizeof host);
    MD5Data(seed, sprintf(seed, *device->profile ? "%s/%d/%u" : "%s/%d", host, card->minor, device->gpu_instance), hex);
    return say(to, size, "%s-%.8s-%.4s-%.4s-%.4s-%s", *device->profile ? "MIG" : "GPU", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}
nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t handle, char *to, unsigned size) {
    OPEN(handle, 1);
    return say(to, size, *device->profile ? "NVIDIA %s MIG %s" : "NVIDIA %s", card->model, device->profile);
}
nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t handle, nvmlPciInfo_t *to) { OPEN(handle, 1); return pci_of(card->index, to); }
GETTER(MinorNumber, unsigned, 1, card->minor)
nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t handle, unsigned *n, unsigned *to) { *n = 1; *to = 1593; return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t handle, unsigned memory, unsigned *n, unsigned *to) { *n = 1; *to = 1410; return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t handle, unsigned *n, nvmlProcessInfo_t *to) { *n = 0; return NVML_SUCCESS; }
nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t handle, unsigned *n, nvmlProcessInfo_t *to) { *n = 0; return NVML_SUCCESS; }

/* There are two sockets of eight CPUs. The minor number decides the socket, and SXM cards are all linked. */
nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t handle, unsigned size, unsigned long *to) {
    OPEN(handle, 1);
    memset(to, 0, size * sizeof *to);
    *to = 0xFFUL << 8 * (card->minor / 2 % 2);
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t handle, unsigned link, nvmlEnableState_t *to) {
    OPEN(handle, has_links(card) && link < LINKS);
    *to = !(link == 3 && has_fault("link", card));
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t handle, unsigned link, nvmlPciInfo_t *to) {
    OPEN(handle, has_links(card) && link < LINKS);
    return pci_of((card->index + 1 + link % (count - 1)) % count, to);
}

/* Each GPU instance has one compute instance, which fills it. */
nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t handle, unsigned *now, unsigned *pending) {
    OPEN(handle, has_mig(card));
    *now = *pending = card->mig;
    return NVML_SUCCESS;
}
GETTER(MaxMigDeviceCount, unsigned, 1, has_mig(card) ? MAX_INSTANCES : 0)
GETTER(GpuInstanceId, unsigned, *device->profile, device->gpu_instance)
GETTER(ComputeInstanceId, unsigned, *device->profile, 0)
GETTER(DeviceHandleFromMigDeviceHandle, nvmlDevice_t, *device->profile, (nvmlDevice_t)&card->whole)
nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t handle, unsigned index, nvmlDevice_t *to) {
    OPEN(handle, has_mig(card));
    if (index >= (unsigned)card->instance_count) return NVML_ERROR_NOT_FOUND;
    *to = (nvmlDevice_t)&card->instances[index];
    return NVML_SUCCESS;
}
nvmlReturn_t nvmlDeviceGetAttributes_v2(nvmlDevice_t handle, nvmlDeviceAttributes_t *to) {
    OPEN(handle, *device->profile);
    unsigned slices = 0, gigabytes = 0;
    sscanf(device->profile, "%ug.%u", &slices, &gigabytes);
    *to = (nvmlDeviceAttributes_t){.gpuInstanceSliceCount = slices, .computeInstanceSliceCount = slices, .memorySizeMB = gigabytes * 1024 - 256};
    return NVML_SUCCESS;
}
