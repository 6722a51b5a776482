/* Preloaded on the lab's hosts, so that every slurmd sees two sockets of eight cores, and NVML's CPU affinity maps to cores. */
#include <stdlib.h>

__attribute__((constructor)) static void two_sockets(void) { setenv("HWLOC_SYNTHETIC", "package:2 core:8 pu:1", 0); }
