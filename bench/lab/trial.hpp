// One strategy's plan of a model, ready to run in an arena.
#pragma once

#include <tenlay/net.hpp>

#include "bench/lab/model.hpp"

namespace lab {

/// All trials share one runner, so that they also share its packed weights.
class trial {
 public:
  trial(const model& subject, const tenlay::net::runner& operators, tenlay::plan::strategy strategy,
        const tenlay::executor& threads);

  tenlay::plan::strategy strategy() const { return strategy_; }
  const tenlay::plan::network_plan<>& plan() const { return planned_.details(); }
  std::size_t scratch_bytes() const { return planned_.scratch_bytes(); }
  std::int64_t greedy_arena_bytes() const;

  /// Everything below needs this first.
  void bind(tenlay::scratch arena) { arena_ = arena; }
  /// Before each run, since a run overwrites them.
  void load_inputs() const;
  void run_step(int index) const;
  void run() const;
  /// In the model's own sizes, row-major.
  std::vector<tenlay::any_tensor> outputs() const;

 private:
  const model* model_;
  const tenlay::net::runner* runner_;
  tenlay::plan::strategy strategy_;
  tenlay::executor threads_;
  tenlay::net::planned_network planned_;
  tenlay::scratch arena_{};
};

}  // namespace lab
