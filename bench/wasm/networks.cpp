// Times .tflite files on the vector kernels and on the scalar ones. It needs only the headers, so any compiler builds
// it.
#include <tenlay/io.hpp>
#include <tenlay/io/tflite.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <vector>

#include "support/must.hpp"
#include "support/stopwatch.hpp"

namespace {

namespace net = tenlay::net;
using support::must;

class contender {
 public:
  contender(const net::network& model, tenlay::isa limit)
      : runner_(runner_under(model, limit)),
        planned_(must(net::plan_network(model, runner_))),
        arena_(planned_.scratch_bytes()),
        limit_(limit) {}

  /// In milliseconds.
  double run(const tenlay::any_const_view& input) {
    must(tenlay::set_isa_limit(limit_));
    must(tenlay::copy(input, must(planned_.input(0, memory()))));
    return support::microseconds([&] { must(runner_.run(planned_, memory())); }) / 1000;
  }
  tenlay::any_const_view output() { return must(planned_.output(0, memory())); }

 private:
  static net::runner runner_under(const net::network& model, tenlay::isa limit) {
    must(tenlay::set_isa_limit(limit));
    return must(net::runner::create(model));
  }
  tenlay::scratch memory() { return {arena_.data(), arena_.size()}; }

  net::runner runner_;
  net::planned_network planned_;
  std::vector<std::byte> arena_;
  tenlay::isa limit_;
};

/// Prints a row. @return The ratio.
double compare(const std::filesystem::path& folder) {
  const auto file = (folder / "model.tflite").string();
  const auto sample = (folder / "0/inputs/0.npy").string();
  const net::network model = must(tenlay::read_tflite(file.c_str()), file);
  const tenlay::any_tensor input = must(tenlay::read_npy(sample.c_str()), sample);
  contender vector(model, tenlay::isa::portable);
  contender scalar(model, tenlay::isa::scalar);
  double best[2] = {1e9, 1e9};
  double spent = 0;
  for (int turn = 0; turn < 5 || spent < 3000; ++turn) {
    const double times[2] = {vector.run(input), scalar.run(input)};
    for (int i = 0; i < 2; ++i) best[i] = std::min(best[i], times[i]), spent += times[i];
  }
  if (!must(tenlay::verify(vector.output(), scalar.output(), {1e-4, 1e-5})).matches())
    throw std::runtime_error(file + ": the two outputs differ");
  std::printf("| %s | %.3g | %.3g | %.2f |\n", (folder / "").parent_path().filename().c_str(), best[0], best[1],
              best[1] / best[0]);
  return best[1] / best[0];
}

}  // namespace

int main(int count, char** arguments) {
  return support::report_errors("bench_wasm", [&] {
    if (count < 2 || arguments[1][0] == '-')
      throw std::runtime_error("name folders that have model.tflite and 0/inputs/0.npy");
    std::puts("| milliseconds | portable | scalar | vs scalar |\n|---|---:|---:|---:|");
    double logs = 0;
    for (int i = 1; i < count; ++i) logs += std::log(compare(arguments[i]));
    std::printf("| geometric mean | | | %.2f |\n", std::exp(logs / (count - 1)));
    return 0;
  });
}
