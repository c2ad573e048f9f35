// A .tflite model that runs again and again on the same tensors of the caller's.
#pragma once

#include <tenlay/interop/openmp.hpp>
#include <tenlay/io/tflite.hpp>

#include <string>
#include <utility>
#include <vector>

#include "support/must.hpp"

namespace support {

class tflite_model {
 public:
  tflite_model(const std::string& path, int threads)
      : pool_(threads),
        network_(must(tenlay::read_tflite(path.c_str(), {tenlay::tflite_runtime::litert}), path)),
        runner_(must(tenlay::net::runner::create(network_), path)),
        planned_(must(tenlay::net::plan_network(network_, runner_, tenlay::net::usual_options, pool_), path)),
        memory_(planned_.scratch_bytes()) {}

  void bind(std::vector<tenlay::any_view> inputs, std::vector<tenlay::any_view> outputs) {
    inputs_ = std::move(inputs);
    outputs_ = std::move(outputs);
  }

  void run() {
    tenlay::status outcome;
    pool_.with_team([&](const tenlay::executor& team) { outcome = run_on(team); });
    must(outcome);
  }

 private:
  tenlay::status run_on(const tenlay::executor& team) noexcept {
    const tenlay::scratch arena{memory_.data(), memory_.size()};
    int index = 0;
    for (const tenlay::any_view& input : inputs_)
      TENLAY_TRY(tenlay::copy(input, *planned_.input(index++, arena), team));
    TENLAY_TRY(runner_.run(planned_, arena, team));
    index = 0;
    for (const tenlay::any_view& output : outputs_)
      TENLAY_TRY(tenlay::copy(*planned_.output(index++, arena), output, team));
    return {};
  }

  tenlay::openmp_pool pool_;
  tenlay::net::network network_;
  tenlay::net::runner runner_;
  tenlay::net::planned_network planned_;
  std::vector<std::byte> memory_;
  std::vector<tenlay::any_view> inputs_, outputs_;
};

}  // namespace support
