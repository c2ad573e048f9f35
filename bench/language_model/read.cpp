// Prints how many bytes a second some threads can read, which bounds decoding.
#include <tenlay/interop/openmp.hpp>

#include <vector>

#include "support/command_line.hpp"
#include "support/must.hpp"
#include "support/stopwatch.hpp"

namespace {

/// One load brings in a whole line. A core reads several streams faster than one.
void read_lines(const volatile char* first, std::size_t bytes, std::size_t streams) {
  const std::size_t length = bytes / streams;
  for (std::size_t i = 0; i < length; i += 64) {
    for (std::size_t stream = 0; stream < streams; ++stream) static_cast<void>(+first[stream * length + i]);
  }
}

double bytes_per_second(std::size_t bytes, int threads) {
  const std::vector<char> data(bytes, 1);
  const std::size_t share = bytes / static_cast<std::size_t>(threads);
  const tenlay::openmp_pool pool(threads);
  double best = 0;
  for (const std::size_t streams : {1U, 2U, 4U, 8U}) {
    const double seconds = support::best_seconds([&] {
      tenlay::executor(pool).run(threads, [&](int /*worker*/, tenlay::index_t index) {
        read_lines(data.data() + static_cast<std::size_t>(index) * share, share, streams);
      });
    });
    best = std::max(best, static_cast<double>(bytes) / seconds);
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("bench_read", [&] {
    std::optional<std::int64_t> bytes = 1 << 30;
    int threads = 1;
    support::command_line line("bench_read", "Prints how many bytes a second some threads can read.");
    line.bytes("--bytes", "How much they read (1024M)", bytes);
    line.count("--threads", "How many there are (1)", 64, threads);
    if (line.parse({argv + 1, argv + argc}))
      std::printf("%.0f\n", bytes_per_second(static_cast<std::size_t>(*bytes), threads));
    return 0;
  });
}
