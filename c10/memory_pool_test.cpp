#include "c10/memory_pool.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

#include "c10/error.h"
#include "gtest/gtest.h"

namespace c10::detail {
namespace {

TEST(MemoryPool, LiveBlocksNeverOverlap) {
  struct Block {
    char* data = nullptr;
    size_t bytes = 0;
  };
  std::mt19937 random(1);
  std::vector<Block> blocks(50);
  for (int step = 0; step < 3000; ++step) {
    const auto slot = static_cast<char>(random() % blocks.size());
    Block& block = blocks[slot];
    if (block.data != nullptr) {
      ASSERT_EQ(std::count(block.data, block.data + block.bytes, slot), block.bytes);
      deallocate(block.data, block.bytes);
    }
    const size_t scale = size_t{1} << (random() % 18);
    block.bytes = scale + random() % 3 * (random() % scale) + random() % 3 - 1;
    block.data = static_cast<char*>(allocate(block.bytes));
    std::memset(block.data, slot, block.bytes);
  }
  for (const Block& block : blocks) deallocate(block.data, block.bytes);
}

TEST(MemoryPool, ScratchIsAligned) {
  for (const size_t count : {0, 1, 100, 8176, 8192, 8193, 1 << 21}) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(Scratch<float>(count).data()) % kDataAlignment, 0);
  }
}

TEST(MemoryPool, TheCacheIsBounded) {
  constexpr size_t kBytes = kLargeCacheLimit / 8;
  std::vector<void*> blocks(12);
  for (void*& block : blocks) block = allocate(kBytes);
  for (void* block : blocks) deallocate(block, kBytes);
  EXPECT_LE(cached_bytes(), kLargeCacheLimit);
}

TEST(MemoryPool, WorksInAThreadsLastDestructor) {
  struct LateUser {
    ~LateUser() {
      const Scratch<int> scratch(10);
      scratch[9] = 7;
      *seen = scratch[9];
    }
    int* seen = nullptr;
  };
  int seen = 0;
  std::thread([&] {
    // Made before the thread's pool, so destroyed after it.
    thread_local LateUser user;
    user.seen = &seen;
    deallocate(allocate(40), 40);
  }).join();
  EXPECT_EQ(seen, 7);
}

TEST(MemoryPool, AFailedAllocationThrows) {
  EXPECT_THROW(Scratch<char>(size_t{1} << 60), OutOfMemoryError);
  EXPECT_THROW(Scratch<double>(size_t{1} << 62), OutOfMemoryError);
}

}  // namespace
}  // namespace c10::detail
