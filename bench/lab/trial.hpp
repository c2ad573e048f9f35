// One strategy's plan of a network, ready to run in an arena.
#pragma once

#include "bench/lab/operators.hpp"

namespace lab {

/// Throws an error that names the line at fault.
tenlay::plan::network_plan<> plan_nodes(const network& net, const std::vector<tenlay::plan::node>& nodes,
                                        const tenlay::plan::options& chosen);

class trial {
 public:
  trial(const network& net, const std::vector<node_operator>& operators, tenlay::plan::strategy strategy,
        const tenlay::executor& threads);

  tenlay::plan::strategy strategy() const { return strategy_; }
  const tenlay::plan::network_plan<>& plan() const { return plan_; }
  std::int64_t greedy_arena_bytes() const { return greedy_arena_bytes_; }

  /// Everything below needs this first.
  void bind(std::byte* arena);
  /// Before each run, since a run overwrites them.
  void load_inputs() const;
  void run_step(int index) const;
  void run() const;
  /// In the model's own sizes, row-major.
  std::vector<tenlay::any_tensor> outputs() const;

 private:
  /// @param place Gives the memory of a buffer.
  template <class Place>
  void make_calls(Place place);

  const network* net_;
  const std::vector<node_operator>* operators_;
  tenlay::plan::strategy strategy_;
  tenlay::executor threads_;
  tenlay::plan::network_plan<> plan_;
  std::int64_t greedy_arena_bytes_ = 0;
  std::byte* arena_ = nullptr;
  std::vector<call> calls_;
};

}  // namespace lab
