// A SIMULATED libnvidia-ml: the few calls that NVIDIA's container toolkit and device plugin make, for GPUs that do not
// exist. The compiler is given PRODUCT, MEMORY_MIB, VERSION and the list UUIDS.
//
// Like the driver, it shows only the GPUs whose files the caller can open. No GPU has MIG or NVLink, or ever fails.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6, DRIVER_NOT_LOADED = 9, TIMEOUT = 10 };

static const char *const uuids[] = {UUIDS};
static const unsigned installed = sizeof uuids / sizeof *uuids;

// A GPU's handle is its place in uuids.
typedef const char *const *gpu;

struct pci {
	char shortBusID[16];
	unsigned domain, bus, device, deviceID, subsystemID;
	char busID[32];
};

struct memory {
	unsigned long long total, free, used;
};

static unsigned minorOf(gpu g) { return g - uuids; }

static int isVisible(unsigned minor) {
	char path[32];
	snprintf(path, sizeof path, "/dev/nvidia%u", minor);
	return access(path, R_OK | W_OK) == 0;
}

static unsigned visibleBefore(unsigned minor) {
	unsigned count = 0;
	while (minor-- > 0) count += isVisible(minor);
	return count;
}

static int give(char *to, unsigned size, const char *text) {
	snprintf(to, size, "%s", text);
	return SUCCESS;
}

int nvmlInit_v2(void) { return access("/dev/nvidiactl", R_OK | W_OK) == 0 ? SUCCESS : DRIVER_NOT_LOADED; }
int nvmlInitWithFlags(unsigned flags) { return nvmlInit_v2(); }
int nvmlShutdown(void) { return SUCCESS; }
const char *nvmlErrorString(int code) { return code == DRIVER_NOT_LOADED ? "Driver Not Loaded" : "simulated error"; }
int nvmlSystemGetDriverVersion(char *to, unsigned size) { return give(to, size, VERSION); }

int nvmlDeviceGetCount_v2(unsigned *count) {
	*count = visibleBefore(installed);
	return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, gpu *g) {
	for (*g = uuids; *g < uuids + installed; ++*g)
		if (isVisible(minorOf(*g)) && visibleBefore(minorOf(*g)) == index) return SUCCESS;
	return INVALID_ARGUMENT;
}

int nvmlDeviceGetHandleByUUID(const char *uuid, gpu *g) {
	for (*g = uuids; *g < uuids + installed; ++*g)
		if (isVisible(minorOf(*g)) && strcmp(**g, uuid) == 0) return SUCCESS;
	return NOT_FOUND;
}

int nvmlDeviceGetUUID(gpu g, char *to, unsigned size) { return give(to, size, *g); }
int nvmlDeviceGetName(gpu g, char *to, unsigned size) { return give(to, size, PRODUCT); }

int nvmlDeviceGetIndex(gpu g, unsigned *index) {
	*index = visibleBefore(minorOf(g));
	return SUCCESS;
}

int nvmlDeviceGetMinorNumber(gpu g, unsigned *minor) {
	*minor = minorOf(g);
	return SUCCESS;
}

// The PCI domain is one that no machine has, so that nothing in sysfs is taken for a part of these GPUs.
int nvmlDeviceGetPciInfo_v3(gpu g, struct pci *pci) {
	*pci = (struct pci){.domain = 0xfffe, .bus = minorOf(g)};
	snprintf(pci->shortBusID, sizeof pci->shortBusID, "%04X:%02X:00.0", pci->domain, pci->bus);
	snprintf(pci->busID, sizeof pci->busID, "%08X:%02X:00.0", pci->domain, pci->bus);
	return SUCCESS;
}

int nvmlDeviceGetMemoryInfo(gpu g, struct memory *memory) {
	unsigned long long total = (unsigned long long)MEMORY_MIB << 20;
	*memory = (struct memory){.total = total, .free = total};
	return SUCCESS;
}

int nvmlDeviceGetCudaComputeCapability(gpu g, int *major, int *minor) {
	*major = 8;
	*minor = 0;
	return SUCCESS;
}

int nvmlDeviceIsMigDeviceHandle(gpu g, unsigned *isMig) {
	*isMig = 0;
	return SUCCESS;
}

int nvmlDeviceGetMigMode(gpu g, unsigned *current, unsigned *pending) { return NOT_SUPPORTED; }
int nvmlDeviceGetMaxMigDeviceCount(gpu g, unsigned *count) { return NOT_SUPPORTED; }
int nvmlDeviceGetNvLinkState(gpu g, unsigned link, int *active) { return NOT_SUPPORTED; }

int nvmlDeviceGetTopologyCommonAncestor(gpu a, gpu b, int *level) {
	*level = 50; // only the system joins them
	return SUCCESS;
}

int nvmlDeviceGetSupportedEventTypes(gpu g, unsigned long long *types) {
	*types = ~0ULL;
	return SUCCESS;
}

int nvmlEventSetCreate(void **set) { return SUCCESS; }
int nvmlEventSetFree(void *set) { return SUCCESS; }
int nvmlDeviceRegisterEvents(gpu g, unsigned long long types, void *set) { return SUCCESS; }

int nvmlEventSetWait_v2(void *set, void *event, unsigned milliseconds) {
	usleep(milliseconds * 1000);
	return TIMEOUT;
}
