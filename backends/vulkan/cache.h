/*
 * Files of compiled pipelines. Drivers trust such data and crash on damage, so a file starts with
 * a checksum. That begins from a key, which makes the data of another driver look damaged too.
 */
#ifndef BACKENDS_VULKAN_CACHE_H
#define BACKENDS_VULKAN_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t cache_checksum(uint64_t start, const void *data, size_t size);

/* Returns data to free(), or NULL and a size of 0 if the file is missing or not to be trusted. */
void *cache_read(const char *path, uint64_t key, size_t *size);
/* Makes the file's folders and replaces it in one step. If not, errno says why. */
bool cache_write(const char *path, uint64_t key, const void *data, size_t size);

#endif
