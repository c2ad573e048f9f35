// One strategy's plan of a model, ready to run on this machine.
#pragma once

#include <tenlay/net.hpp>

#include <tenlay/interop/openmp.hpp>

#include "bench/lab/placement.hpp"

namespace lab {

/// All trials share one runner, so that they also share its packed weights.
class trial : public placement {
 public:
  trial(const model& subject, const tenlay::net::runner& operators, tenlay::plan::strategy strategy,
        const tenlay::openmp_pool& pool);

  /// The same as `run`, a call at a time. @return The microseconds of each.
  std::vector<double> time_calls(tenlay::scratch arena) const;
  void run(tenlay::scratch arena) const;
  /// The outputs for the model's inputs, from an arena of its own.
  std::vector<tenlay::any_tensor> run_once() const;

 private:
  const tenlay::net::runner* runner_;
  tenlay::openmp_pool pool_;
};

}  // namespace lab
