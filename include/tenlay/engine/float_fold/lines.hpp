// Softmax and norms on floats, as passes along each line.
#pragma once

#include "tenlay/engine/float_fold/entry.hpp"
#include "tenlay/engine/lines.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A line as runs of f32. It is one run where it lies, unless it is too long to gather: then each pass gathers pieces.
class float_line {
 public:
  /// @param types Those of the two tensors, if the line is not one run.
  float_line(const float_values& values, const byte_line& line, const dtype* types) noexcept
      : values_(values), line_(line), types_(types) {}

  bool is_one_run() const noexcept { return types_ == nullptr; }
  float size() const noexcept { return static_cast<float>(line_.size); }

  /// Calls pass(from, count, to, the first's position) for each run. Unless it `Writes`, only one run keeps `to`.
  template <bool Writes, class Pass>
  void pass_along(const Pass& pass) const noexcept {
    if (is_one_run()) return pass(bytes_as<const float>(line_.from), line_.size, bytes_as<float>(line_.to), 0);
    constexpr index_t most = line_tile_values<float_values>;
    float buffer[most];
    for (index_t first = 0; first < line_.size; first += most) {
      const index_t count = smaller(most, line_.size - first);
      const byte_line rest = line_.after(first);
      values_.gather({{count, rest.from_step, 1}}, types_[0], rest.from, buffer);
      pass(buffer, count, buffer, first);
      if (Writes) values_.scatter({{count, 1, rest.to_step}}, buffer, types_[1], rest.to);
    }
  }

  /// The total of sum(from, count, to) over the runs.
  template <class Sum>
  float total(const Sum& sum) const noexcept {
    float all = 0;
    pass_along<false>(
        [&](const float* from, index_t count, float* to, index_t /*first*/) { all += sum(from, count, to); });
    return all;
  }

 private:
  const float_values& values_;
  const byte_line& line_;
  const dtype* types_;
};

template <class Body>
void for_each_float_line(const float_casts& casts, int axis, const any_const_view& input, const any_view& output,
                         const executor& threads, const Body& body) noexcept {
  const float_values values{casts};
  const dtype types[] = {input.dtype(), output.dtype()};
  const bool is_one_run =
      input.size(axis) <= line_tile_values<float_values> || lines_suit<float_values>(axis, input, output);
  for_each_line(values, 1, axis, input, output, threads,
                [&](const byte_line& line) { body(float_line(values, line, is_one_run ? nullptr : types)); });
}

inline float largest_in(const float_fold_kernel& kernel, const float_line& line) noexcept {
  float most = no_clamp.low;
  line.pass_along<false>([&](const float* from, index_t count, float* /*to*/, index_t /*first*/) {
    most = kernel.largest(from, count, most);
  });
  return most;
}

inline void softmax_along(const float_fold_kernel& kernel, float beta, const float_line& line) noexcept {
  const float most = largest_in(kernel, line);
  const auto decay = [&](const float* from, index_t count, float* to) {
    return kernel.sum_decays(from, count, most, beta, to);
  };
  const float share = quotient(1.0F, line.total(decay));
  line.pass_along<true>([&](const float* from, index_t count, float* to, index_t /*first*/) {
    if (!line.is_one_run()) decay(from, count, to);
    kernel.affine(to, count, {0, share}, to);
  });
}

inline void log_softmax_along(const float_fold_kernel& kernel, float beta, const float_line& line) noexcept {
  const float most = largest_in(kernel, line);
  const float sum = line.total([&](const float* from, index_t count, float* /*to*/) {
    return kernel.sum_decays(from, count, most, beta, nullptr);
  });
  const float logarithm = is_nan(sum) ? sum : __builtin_logf(sum);
  line.pass_along<true>([&](const float* from, index_t count, float* to, index_t /*first*/) {
    kernel.affine(from, count, {most, beta}, to);
    kernel.affine(to, count, {logarithm, 1}, to);
  });
}

inline void normalize_along(const float_fold_kernel& kernel, const float_norm& norm, const float_line& line) noexcept {
  const auto mean_power = [&](int power, float centre) {
    return quotient(line.total([&](const float* from, index_t count, float* /*to*/) {
      return kernel.sum_powers[power - 1](from, count, centre);
    }),
                    line.size());
  };
  // The second sum is of small deviations, so it takes back most of the first one's error.
  const float rough = norm.centres ? mean_power(1, 0) : 0;
  const float mean = norm.centres ? rough + mean_power(1, rough) : 0;
  const float factor = quotient(1.0F, __builtin_sqrtf(mean_power(2, mean) + norm.epsilon));
  line.pass_along<true>([&](const float* from, index_t count, float* to, index_t first) {
    const auto from_first = [&](const float* list) { return list == nullptr ? nullptr : list + first; };
    kernel.affine(from, count, {mean, factor, from_first(norm.gains), from_first(norm.offsets)}, to);
  });
}

}  // namespace TENLAY_ISA_KEY

TENLAY_ENTRY void run_float_softmax(const float_fold_kernel& kernel, bool is_logarithmic, float beta, int axis,
                                    const any_const_view& input, const any_view& output,
                                    const executor& threads) noexcept {
  for_each_float_line(kernel.casts, axis, input, output, threads, [&](const float_line& line) {
    (is_logarithmic ? log_softmax_along : softmax_along)(kernel, beta, line);
  });
}

TENLAY_ENTRY void run_float_norm(const float_fold_kernel& kernel, const float_norm& norm, int axis,
                                 const any_const_view& input, const any_view& output,
                                 const executor& threads) noexcept {
  for_each_float_line(kernel.casts, axis, input, output, threads,
                      [&](const float_line& line) { normalize_along(kernel, norm, line); });
}

}  // namespace tenlay::detail
