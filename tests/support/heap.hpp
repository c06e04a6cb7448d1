#pragma once

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstddef>
#include <cstdlib>

// Counts a program's heap use by standing in for glibc's allocation calls. Include it in one file
// of a single-threaded program that is built without sanitizers, which do the same.
namespace pairstream::testing {

struct Heap {
  std::size_t allocations = 0;
  std::size_t bytes = 0;
  std::size_t peak = 0;

  void* taken(void* block) {
    ++allocations;
    bytes += malloc_usable_size(block);
    peak = std::max(peak, bytes);
    return block;
  }
};

inline Heap heap;

}  // namespace pairstream::testing

// NOLINTBEGIN(bugprone-reserved-identifier, readability-*)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* block);

void* malloc(std::size_t size) { return pairstream::testing::heap.taken(__libc_malloc(size)); }

void* calloc(std::size_t count, std::size_t size) {
  return pairstream::testing::heap.taken(__libc_calloc(count, size));
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) {
  *block = pairstream::testing::heap.taken(__libc_memalign(alignment, size));
  return *block == nullptr ? ENOMEM : 0;
}

void free(void* block) {
  pairstream::testing::heap.bytes -= malloc_usable_size(block);
  __libc_free(block);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-*)
