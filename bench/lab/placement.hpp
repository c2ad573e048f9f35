// One strategy's plan of a model, and its inputs and outputs in an arena.
#pragma once

#include <tenlay/net/plan_network.hpp>

#include "bench/lab/model.hpp"

namespace lab {

class placement {
 public:
  placement(const model& subject, const tenlay::plan::options& chosen, tenlay::net::planned_network planned)
      : model_(&subject), chosen_(chosen), planned_(std::move(planned)) {}

  const model& subject() const { return *model_; }
  tenlay::plan::strategy strategy() const { return chosen_.strategy; }
  std::int64_t alignment() const { return chosen_.alignment; }
  const tenlay::net::planned_network& planned() const { return planned_; }
  const tenlay::plan::network_plan<>& plan() const { return planned_.details(); }
  std::int64_t greedy_arena_bytes() const;

  /// One that starts as poison.
  tenlay::any_tensor make_arena() const;
  /// Before each run, since a run overwrites them.
  void load_inputs(tenlay::scratch arena) const;
  /// In the model's own sizes, row-major.
  std::vector<tenlay::any_tensor> outputs(tenlay::scratch arena) const;

 private:
  const model* model_;
  tenlay::plan::options chosen_;
  tenlay::net::planned_network planned_;
};

tenlay::scratch as_arena(tenlay::any_tensor& memory);

}  // namespace lab
