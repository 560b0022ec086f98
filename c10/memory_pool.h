// The allocator behind tensors, graph nodes and kernels' scratch space.
//
// Small blocks come from a bounded list of the calling thread, and go back to the list of the
// thread that frees them. Large blocks come from one bounded cache, because page faults dominate
// mid-sized operators. A failed allocation throws c10::OutOfMemoryError.
//
//   Scratch<float> packed(rows * depth);
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace c10::detail {

inline constexpr size_t kDataAlignment = 64;
inline constexpr size_t kLargestSmallBlock = size_t{32} << 10;
inline constexpr size_t kLargeCacheLimit = size_t{512} << 20;

// Small blocks are aligned as malloc's are, and large ones to kDataAlignment.
void* allocate(size_t bytes);
// `bytes` must be what was passed to allocate.
void deallocate(void* block, size_t bytes) noexcept;

// The bytes of large blocks that wait to be reused.
size_t cached_bytes();

inline void* align_data(void* address) {
  return static_cast<char*>(address) + (-reinterpret_cast<uintptr_t>(address) % kDataAlignment);
}

// A base class that makes `new` use the pool.
struct Pooled {
  static void* operator new(size_t bytes) {
    return allocate(bytes);
  }  // NOLINT(misc-new-delete-overloads)
  static void operator delete(void* block, size_t bytes) noexcept { deallocate(block, bytes); }
};

// Uninitialised memory, aligned to kDataAlignment.
class AlignedBuffer {
 public:
  AlignedBuffer(size_t count, size_t element_size);
  AlignedBuffer(const AlignedBuffer&) = delete;
  AlignedBuffer& operator=(const AlignedBuffer&) = delete;
  ~AlignedBuffer() { deallocate(block_, bytes_); }

  void* data() const { return align_data(block_); }

 private:
  size_t bytes_;
  void* block_;
};

template <typename T>
  requires std::is_trivially_destructible_v<T>
class Scratch {
 public:
  explicit Scratch(size_t count) : buffer_(count, sizeof(T)) {}

  T* data() const { return static_cast<T*>(buffer_.data()); }
  T& operator[](size_t index) const { return data()[index]; }

 private:
  AlignedBuffer buffer_;
};

}  // namespace c10::detail
