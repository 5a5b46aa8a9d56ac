// Stands in for libvulkan.so.1 and passes every call on to REAL_VULKAN, but loses the device as a driver would:
// once the file named by LOSE_DEVICE_FILE exists, it removes it and fails every submission from then on.

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VK_ERROR_DEVICE_LOST = -4 };

typedef void *(*LookUp)(void *handle, const char *name);
typedef int32_t (*Submit)(void *queue, uint32_t count, const void *submissions, uint64_t fence);

static LookUp real_device_function;
static Submit real_submit;
static _Atomic int is_lost;

static int32_t submit(void *queue, uint32_t count, const void *submissions, uint64_t fence) {
    is_lost |= unlink(getenv("LOSE_DEVICE_FILE")) == 0;
    return is_lost ? VK_ERROR_DEVICE_LOST : real_submit(queue, count, submissions, fence);
}

static void *device_function(void *device, const char *name) {
    void *function = real_device_function(device, name);
    if (strcmp(name, "vkQueueSubmit") != 0) return function;
    real_submit = (Submit)function;
    return (void *)submit;
}

void *vkGetInstanceProcAddr(void *instance, const char *name) {
    LookUp real = (LookUp)dlsym(dlopen(REAL_VULKAN, RTLD_NOW), "vkGetInstanceProcAddr");
    void *function = real(instance, name);
    if (strcmp(name, "vkGetDeviceProcAddr") != 0) return function;
    real_device_function = (LookUp)function;
    return (void *)device_function;
}
