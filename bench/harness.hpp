// What the benchmarks share. For each row of a table, tenlay, its peers and the physical limit are checked and then
// timed in turn, in several passes over the whole table. The shortest time of each goes into a closing table of ratios.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "bench/workload.hpp"

namespace bench {

/// Every tensor starts on a cache line, as a runtime's would.
template <class T>
struct line_allocator {
  using value_type = T;
  line_allocator() = default;
  template <class U>
  line_allocator(const line_allocator<U>& /*other*/) {}
  T* allocate(std::size_t count) { return static_cast<T*>(::operator new (count * sizeof(T), std::align_val_t{64})); }
  void deallocate(T* data, std::size_t /*count*/) { ::operator delete (data, std::align_val_t{64}); }
  bool operator==(const line_allocator& /*other*/) const { return true; }
  bool operator!=(const line_allocator& /*other*/) const { return false; }
};
template <class T>
using array = std::vector<T, line_allocator<T>>;

enum class role {
  ours,      ///< Must be right. The first is the one that ratios are about.
  peer,      ///< Timed even if inexact, and then marked.
  overhead,  ///< Computes nothing, and is shown in nanoseconds.
  limit,     ///< Computes nothing. With several, the slowest is the limit.
};

struct contender {
  std::string name;
  bench::role role;
  bool only_compared = false;  ///< Appears only in the table of `family::comparisons`.
};

/// One contender, ready to run. An empty `run` means that it cannot do this row.
struct prepared {
  std::function<void()> run;
  std::string implementation;
};

/// One row's data.
class problem {
 public:
  problem() = default;
  problem(const problem&) = delete;
  problem& operator=(const problem&) = delete;
  virtual ~problem() = default;

  /// Bytes or operations in one run.
  virtual double work() const = 0;
  /// Does what is untimed for everyone, such as packing weights.
  virtual prepared prepare(const std::string& contender) = 0;
  virtual void clear_output() = 0;
  /// Compares the output with a plain loop's.
  virtual bool output_is_right() const = 0;
};

struct family {
  std::string name;  ///< Also that of its default table.
  std::string unit;  ///< 10^9 of its work in a second.
  std::vector<contender> contenders;
  /// Reads a row and throws if it is wrong. The function that it returns allocates the data.
  std::function<std::function<std::unique_ptr<problem>()>(const workload&)> parse;
  /// Pairs of contenders whose ratios go into a second table.
  std::vector<std::pair<std::string, std::string>> comparisons{};
};

/// A `family::parse` for a Problem that is made from a Shape, which is made from a row.
template <class Shape, class Problem>
std::function<std::unique_ptr<problem>()> parse_as(const workload& row) {
  return [shape = Shape(row)] { return std::make_unique<Problem>(shape); };
}

int run(int argc, char** argv, const std::function<family()>& describe) noexcept;

}  // namespace bench
