/* A stand-in for libnvidia-ml.so.1. It is compiled against NVIDIA's nvml.h, so its signatures and layouts are NVIDIA's.
 *
 * It answers from the file nvml-stand-in.state in its own folder, which SimulatedGpus writes and this maps. Its version
 * is the end of its file name, and its device files are in ../../dev. */
#define _GNU_SOURCE
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <nvml.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_GPUS = 16, MAX_INSTANCES = 7, TEXT = 96, MULTIPROCESSORS_PER_SLICE = 14 };
/* SimulatedGpu.Call. ANY is every call on a GPU. */
enum call { ANY, ENERGY, POWER, GPU_POWER_FIELD, MODULE_POWER_FIELD, LIMIT, UTILIZATION, THROTTLED_FIELD, CALLS };
/* An answer is one of these, or a return code. */
enum { HANG = -1, SEGFAULT = -2, ABORT = -3, HANG_IN_KERNEL = -4 };

/* It has no padding, so that Java writes the members in order. */
struct gpu {
  char uuid[TEXT], name[TEXT];
  int64_t index, bus, persistent;
  int64_t counter_nanos; /* at this CLOCK_MONOTONIC time the counter held counter_joules */
  double counter_joules, counter_watts;
  int64_t milliwatts, module_milliwatts, limit_milliwatts, utilization;
  int64_t answers[CALLS];
  int64_t throttled_nanos;
  int8_t slices[MAX_INSTANCES]; /* of each MIG instance; 0 is an empty slot */
  char spare[33];
};

struct state {
  _Atomic int64_t revision; /* odd while Java writes */
  _Atomic int64_t sessions, open_sessions, hung_calls, next_shutdown_millis, touches[MAX_GPUS];
  char driver_version[TEXT];
  volatile int64_t count, init_answer, init_millis, leaks;
  struct gpu gpus[MAX_GPUS]; /* by minor number */
};
_Static_assert(sizeof(struct gpu) == 384 && sizeof(struct state) == 296 + MAX_GPUS * 384, "see SimulatedGpus");

/* A handle points to one of these: a GPU's own is the first of its row, and its MIG instances follow. */
struct nvmlDevice_st {
  int minor, instance;
};

static struct nvmlDevice_st handles[MAX_GPUS][1 + MAX_INSTANCES];
static struct state *state;
static char folder[PATH_MAX], version[TEXT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int references;
static int control_file = -1, gpu_files[MAX_GPUS];

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    nvmlReturn_t code = (call);                                                                                        \
    if (code != NVML_SUCCESS) return code;                                                                             \
  } while (0)

static int open_nearby(const char *name, int flags) {
  char path[PATH_MAX + 64];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return open(path, flags | O_CLOEXEC);
}

/* realpath would lose a /proc/1/root prefix, so only the last link is followed. */
__attribute__((constructor)) static void load(void) {
  Dl_info self;
  char target[PATH_MAX] = {0};
  if (!dladdr(&state, &self) || !strrchr(self.dli_fname, '/')) return;
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(self.dli_fname, '/') - self.dli_fname), self.dli_fname);
  const char *name = readlink(self.dli_fname, target, sizeof target - 1) > 0 ? target : self.dli_fname;
  const char *suffix = strstr(name, "libnvidia-ml.so.");
  if (suffix) snprintf(version, sizeof version, "%.64s", suffix + strlen("libnvidia-ml.so."));
  for (int minor = 0; minor < MAX_GPUS; minor++) {
    gpu_files[minor] = -1;
    for (int i = 0; i <= MAX_INSTANCES; i++) handles[minor][i] = (struct nvmlDevice_st){minor, i - 1};
  }
  int fd = open_nearby("nvml-stand-in.state", O_RDWR);
  if (fd < 0) return;
  void *mapped = mmap(NULL, sizeof *state, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (mapped != MAP_FAILED) state = mapped;
  close(fd);
}

/* A consistent copy, with its counter brought up to now. */
static struct gpu snapshot(int minor) {
  for (;; sched_yield()) {
    int64_t revision = state->revision;
    struct gpu gpu = state->gpus[minor];
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    atomic_thread_fence(memory_order_seq_cst);
    if (revision % 2 || revision != state->revision) continue;
    gpu.counter_joules += gpu.counter_watts * (now.tv_sec * 1000000000LL + now.tv_nsec - gpu.counter_nanos) / 1e9;
    return gpu;
  }
}

/* The caller of vfork is in state D until its child ends, as a thread is that waits for a lock in the driver. */
static void hang_in_kernel(const volatile int64_t *answer) {
  pid_t child = vfork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (*answer == HANG_IN_KERNEL) usleep(20000);
    _exit(0);
  }
  waitpid(child, NULL, 0);
}

/* A hang lasts until the answer changes. */
static nvmlReturn_t play(const volatile int64_t *answer) {
  int64_t now = *answer;
  for (; now == HANG || now == HANG_IN_KERNEL; now = *answer) {
    state->hung_calls++;
    while (*answer == HANG) usleep(20000);
    if (*answer == HANG_IN_KERNEL) hang_in_kernel(answer);
    state->hung_calls--;
  }
  if (now == ABORT) abort();
  if (now == SEGFAULT) {
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *forbidden = 1;
  }
  return (nvmlReturn_t)now;
}

/* This is what wakes a real GPU. */
static void attach(int minor) {
  char name[32];
  snprintf(name, sizeof name, "../../dev/nvidia%d", minor);
  pthread_mutex_lock(&lock);
  if (gpu_files[minor] < 0) {
    state->touches[minor]++;
    gpu_files[minor] = open_nearby(name, O_RDWR);
  }
  pthread_mutex_unlock(&lock);
}

static nvmlReturn_t in_session(const void *result) {
  return !references ? NVML_ERROR_UNINITIALIZED : !result ? NVML_ERROR_INVALID_ARGUMENT : NVML_SUCCESS;
}

/* Begins each call on a device. */
static nvmlReturn_t ask(nvmlDevice_t device, enum call call, const void *result, struct gpu *gpu) {
  TRY(in_session(result));
  if ((uintptr_t)device - (uintptr_t)handles >= sizeof handles) return NVML_ERROR_INVALID_ARGUMENT;
  attach(device->minor);
  TRY(play(&state->gpus[device->minor].answers[ANY]));
  TRY(play(&state->gpus[device->minor].answers[call]));
  *gpu = snapshot(device->minor);
  return call != ANY && device->instance >= 0 ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
}

static int has_mig(const struct gpu *gpu) {
  for (int i = 0; i < MAX_INSTANCES; i++) {
    if (gpu->slices[i]) return 1;
  }
  return 0;
}

static nvmlReturn_t copy_text(const char *text, char *to, unsigned size) {
  if (strlen(text) >= size) return NVML_ERROR_INSUFFICIENT_SIZE;
  strcpy(to, text);
  return NVML_SUCCESS;
}

static nvmlReturn_t init(unsigned flags) {
  if (!state || !state->driver_version[0]) return NVML_ERROR_DRIVER_NOT_LOADED;
  if (strcmp(version, state->driver_version)) return NVML_ERROR_LIB_RM_VERSION_MISMATCH;
  TRY(play(&state->init_answer));
  pthread_mutex_lock(&lock);
  if (references++ == 0) {
    state->sessions++;
    state->open_sessions++;
    control_file = open_nearby("../../dev/nvidiactl", O_RDWR);
  }
  pthread_mutex_unlock(&lock);
  for (int minor = 0; !(flags & NVML_INIT_FLAG_NO_ATTACH) && minor < state->count; minor++) attach(minor);
  if (state->init_millis) usleep(state->init_millis * 1000);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void) { return init(0); }
nvmlReturn_t nvmlInitWithFlags(unsigned flags) { return init(flags); }

nvmlReturn_t nvmlShutdown(void) {
  if (!references) return NVML_ERROR_UNINITIALIZED;
  int64_t millis = atomic_exchange(&state->next_shutdown_millis, 0);
  if (millis) usleep(millis * 1000);
  pthread_mutex_lock(&lock);
  if (--references == 0) {
    if (!state->leaks) close(control_file);
    for (int minor = 0; minor < MAX_GPUS; minor++) {
      if (gpu_files[minor] >= 0) close(gpu_files[minor]);
      gpu_files[minor] = -1;
    }
    state->open_sessions--;
  }
  pthread_mutex_unlock(&lock);
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count) {
  TRY(in_session(count));
  *count = state->count;
  return NVML_SUCCESS;
}

static nvmlReturn_t give_handle(int minor, nvmlDevice_t *device) {
  struct gpu gpu;
  TRY(ask(handles[minor], ANY, device, &gpu));
  *device = handles[minor];
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device) {
  TRY(in_session(device));
  for (int minor = 0; minor < state->count; minor++) {
    if (snapshot(minor).index == index) return give_handle(minor, device);
  }
  return NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *device) {
  unsigned domain, bus, slot;
  TRY(in_session(device));
  if (!address || sscanf(address, "%x:%x:%x", &domain, &bus, &slot) != 3) return NVML_ERROR_INVALID_ARGUMENT;
  for (int minor = 0; minor < state->count; minor++) {
    if (domain == 0 && snapshot(minor).bus == bus && slot == 0) return give_handle(minor, device);
  }
  return NVML_ERROR_NOT_FOUND;
}

/* A MIG instance's is its GPU's, with the instance as the first digit. */
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned size) {
  struct gpu gpu;
  TRY(ask(device, ANY, uuid, &gpu));
  if (device->instance >= 0) {
    memcpy(gpu.uuid, "MIG", 3);
    gpu.uuid[4] = '0' + device->instance;
  }
  return copy_text(gpu.uuid, uuid, size);
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned size) {
  struct gpu gpu;
  TRY(ask(device, ANY, name, &gpu));
  return copy_text(gpu.name, name, size);
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci) {
  struct gpu gpu;
  TRY(ask(device, ANY, pci, &gpu));
  *pci = (nvmlPciInfo_t){.bus = gpu.bus & 0xFF, .pciDeviceId = 0x233010DE};
  snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, NVML_DEVICE_PCI_BUS_ID_FMT_ARGS(pci));
  snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, NVML_DEVICE_PCI_BUS_ID_LEGACY_FMT, 0, pci->bus, 0);
  return NVML_SUCCESS;
}

/* Defines a call with one result. */
#define GETTER(name, call, type, value)                                                                                \
  nvmlReturn_t name(nvmlDevice_t device, type *result) {                                                               \
    struct gpu gpu;                                                                                                    \
    TRY(ask(device, call, result, &gpu));                                                                              \
    *result = (value);                                                                                                 \
    return NVML_SUCCESS;                                                                                               \
  }

GETTER(nvmlDeviceGetMinorNumber, ANY, unsigned, device->minor)
GETTER(nvmlDeviceGetPersistenceMode, ANY, nvmlEnableState_t, gpu.persistent ? NVML_FEATURE_ENABLED : NVML_FEATURE_DISABLED)
GETTER(nvmlDeviceGetTotalEnergyConsumption, ENERGY, unsigned long long, gpu.counter_joules * 1000)
GETTER(nvmlDeviceGetPowerUsage, POWER, unsigned, gpu.milliwatts)
GETTER(nvmlDeviceGetEnforcedPowerLimit, LIMIT, unsigned, gpu.limit_milliwatts)
GETTER(nvmlDeviceGetMaxMigDeviceCount, ANY, unsigned, has_mig(&gpu) ? MAX_INSTANCES : 0)

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *rates) {
  struct gpu gpu;
  TRY(ask(device, UTILIZATION, rates, &gpu));
  if (has_mig(&gpu)) return NVML_ERROR_NOT_SUPPORTED;
  *rates = (nvmlUtilization_t){.gpu = gpu.utilization, .memory = gpu.utilization / 2};
  return NVML_SUCCESS;
}

static nvmlReturn_t read_field(nvmlDevice_t device, nvmlFieldValue_t *field) {
  struct gpu gpu;
  int of_module = field->scopeId == NVML_POWER_SCOPE_MODULE;
  switch (field->fieldId) {
  case NVML_FI_DEV_POWER_AVERAGE:
  case NVML_FI_DEV_POWER_INSTANT:
    if (!of_module && field->scopeId != NVML_POWER_SCOPE_GPU) return NVML_ERROR_NOT_SUPPORTED;
    TRY(ask(device, of_module ? MODULE_POWER_FIELD : GPU_POWER_FIELD, field, &gpu));
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
    field->value.uiVal = of_module ? gpu.module_milliwatts : gpu.milliwatts;
    return NVML_SUCCESS;
  case NVML_FI_DEV_ENERGY:
  case NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION:
    TRY(ask(device, ENERGY, field, &gpu));
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
    field->value.ullVal = gpu.counter_joules * 1000;
    return NVML_SUCCESS;
  case NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_POWER_CAP:
    TRY(ask(device, THROTTLED_FIELD, field, &gpu));
    field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
    field->value.ullVal = gpu.throttled_nanos;
    return NVML_SUCCESS;
  default:
    return NVML_ERROR_NOT_SUPPORTED;
  }
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *fields) {
  struct gpu gpu;
  TRY(ask(device, ANY, fields, &gpu));
  for (int i = 0; i < count; i++) {
    /* The header leaves a failed field undefined, and so the rest of a short value. Junk shows a client that reads them. */
    memset(&fields[i].value, 0x5A, sizeof fields[i].value);
    fields[i].timestamp = time(NULL) * 1000000LL;
    fields[i].latencyUsec = 1;
    fields[i].nvmlReturn = read_field(device, &fields[i]);
  }
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t device, unsigned *current, unsigned *pending) {
  struct gpu gpu;
  TRY(in_session(pending));
  TRY(ask(device, ANY, current, &gpu));
  if (!has_mig(&gpu)) return NVML_ERROR_NOT_SUPPORTED;
  *current = *pending = NVML_DEVICE_MIG_ENABLE;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t device, unsigned index, nvmlDevice_t *instance) {
  struct gpu gpu;
  TRY(ask(device, ANY, instance, &gpu));
  if (index >= MAX_INSTANCES || device->instance >= 0) return NVML_ERROR_INVALID_ARGUMENT;
  if (!gpu.slices[index]) return NVML_ERROR_NOT_FOUND;
  *instance = &handles[device->minor][1 + index];
  return NVML_SUCCESS;
}

/* The id differs from the index, as on a real GPU. */
nvmlReturn_t nvmlDeviceGetGpuInstanceId(nvmlDevice_t device, unsigned *id) {
  struct gpu gpu;
  TRY(ask(device, ANY, id, &gpu));
  if (device->instance < 0) return NVML_ERROR_NOT_SUPPORTED;
  *id = device->instance + 1;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetAttributes_v2(nvmlDevice_t device, nvmlDeviceAttributes_t *attributes) {
  struct gpu gpu;
  TRY(ask(device, ANY, attributes, &gpu));
  if (device->instance < 0) return NVML_ERROR_NOT_SUPPORTED;
  unsigned slices = gpu.slices[device->instance];
  *attributes = (nvmlDeviceAttributes_t){.multiprocessorCount = slices * MULTIPROCESSORS_PER_SLICE,
                                         .gpuInstanceSliceCount = slices,
                                         .computeInstanceSliceCount = slices,
                                         .memorySizeMB = slices * 10240};
  return NVML_SUCCESS;
}
