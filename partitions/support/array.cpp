#include "partitions/support/array.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#include "partitions/support/drain.hpp"
#include "partitions/support/errors.hpp"

namespace lockstep {
namespace {

constexpr size_t cache_line = 64;
constexpr size_t huge_page = size_t{2} << 20;
// Large arrays start at different distances into their first huge page. Otherwise element i of all of
// them would compete for one cache set.
constexpr size_t stagger_step = 67 * cache_line;
constexpr size_t stagger_count = 32;

bool is_small(size_t bytes) { return bytes < huge_page; }

size_t mapped_size(size_t bytes) {
  return (bytes + stagger_step * stagger_count + huge_page - 1) / huge_page * huge_page;
}

char* map_huge_pages(size_t size) {
  void* const mapping =
      mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw RunError("out of memory: cannot allocate {} MB", size >> 20);
  const size_t skipped = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
  char* const start = static_cast<char*>(mapping) + skipped;
  if (skipped > 0) munmap(mapping, skipped);
  munmap(start + size, huge_page - skipped);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

/// Some of the memory freed last. Fresh pages must be faulted in and zeroed, which costs a short run more
/// than its rounds do.
class SparePages {
 public:
  static constexpr size_t most_bytes = size_t{48} << 20;

  /// Null if no piece is large enough. Then all are given up, so that they never add to the peak.
  char* take(size_t size) {
    const std::lock_guard lock(mutex_);
    Piece* best = nullptr;
    for (Piece& piece : pieces_) {
      if (piece.size >= size && (best == nullptr || piece.size < best->size)) best = &piece;
    }
    if (best == nullptr) {
      for (const Piece& piece : std::exchange(pieces_, {})) {
        if (piece.size > 0) munmap(piece.start, piece.size);
      }
      return nullptr;
    }
    best->size -= size;
    return std::exchange(best->start, best->start + size);
  }

  void give(char* start, size_t size) {
    const std::lock_guard lock(mutex_);
    size_t held = 0;
    for (const Piece& piece : pieces_) held += piece.size;
    Piece& smallest = *std::ranges::min_element(pieces_, {}, &Piece::size);
    const size_t kept = std::min(size, most_bytes - held + smallest.size);
    if (kept < size) munmap(start + kept, size - kept);
    if (smallest.size > 0) munmap(smallest.start, smallest.size);
    smallest = {start, kept};
  }

 private:
  struct Piece {
    char* start = nullptr;
    size_t size = 0;
  };
  std::mutex mutex_;
  std::array<Piece, 16> pieces_{};
};

SparePages spare_pages;

}  // namespace

void* allocate_aligned(size_t bytes) {
  if (is_small(bytes)) return ::operator new(bytes, std::align_val_t{cache_line});
  char* const spare = spare_pages.take(mapped_size(bytes));
  static std::atomic<size_t> allocations = 0;
  return (spare != nullptr ? spare : map_huge_pages(mapped_size(bytes))) +
         allocations++ % stagger_count * stagger_step;
}

void free_aligned(void* memory, size_t bytes) {
  if (is_small(bytes)) return ::operator delete(memory, std::align_val_t{cache_line});
  spare_pages.give(static_cast<char*>(memory) - reinterpret_cast<std::uintptr_t>(memory) % huge_page,
                   mapped_size(bytes));
}

// Smaller arrays are better freed whole, to the spare pages.
Drain::Drain(void* items, size_t item_bytes, size_t bytes, size_t first)
    : items_(static_cast<char*>(items)), item_bytes_(item_bytes), kept_from_(nullptr) {
  if (bytes <= SparePages::most_bytes) return;
  kept_from_ = items_ + first * item_bytes;
  kept_from_ += -reinterpret_cast<std::uintptr_t>(kept_from_) % huge_page;
}

void Drain::release_before(size_t item) {
  char* const end = items_ + item * item_bytes_;
  if (kept_from_ == nullptr || end < kept_from_ + huge_page) return;
  const size_t bytes = static_cast<size_t>(end - kept_from_) / huge_page * huge_page;
  madvise(std::exchange(kept_from_, kept_from_ + bytes), bytes, MADV_DONTNEED);
}

}  // namespace lockstep
