// One of tenlay's operators as a contender.
#pragma once

#include <tenlay/interop/openmp.hpp>
#include <tenlay/layout/any_view.hpp>

#include <memory>

#include "bench/harness.hpp"
#include "support/must.hpp"

namespace bench {

/// Each run takes the next of `copies`, with scratch that is made beforehand. The contender "2 threads" gets two.
template <class Operator>
prepared run_in_turn(const std::string& contender, std::vector<Operator> copies, const tenlay::any_const_view& x,
                     const tenlay::any_view& y) {
  static const tenlay::openmp_pool pool(2);
  if (copies.empty() || (contender == "2 threads" && pool.concurrency() != 2)) return {};
  const tenlay::executor threads = contender == "2 threads" ? tenlay::executor(pool) : tenlay::executor();
  const auto kept = std::make_shared<std::vector<Operator>>(std::move(copies));
  const auto memory = std::make_shared<array<std::byte>>(kept->front().scratch_bytes(x, y, threads));
  return {[=, next = kept->begin()]() mutable {
            support::must(next->run(x, y, tenlay::scratch{memory->data(), memory->size()}, threads));
            if (++next == kept->end()) next = kept->begin();
          },
          std::string(kept->front().kernel_name())};
}

template <class Operator>
prepared run_operator(const std::string& contender, tenlay::result<Operator> made, const tenlay::any_const_view& x,
                      const tenlay::any_view& y) {
  std::vector<Operator> one;
  one.push_back(support::must(std::move(made)));
  return run_in_turn(contender, std::move(one), x, y);
}

}  // namespace bench
