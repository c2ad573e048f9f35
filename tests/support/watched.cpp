#include "tests/support/watched.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <deque>
#include <utility>

namespace testing {
namespace {

using namespace tenlay::detail;

struct counter {
  std::string name;
  std::atomic<long> calls{0};
};

std::deque<counter>& counters() {
  static std::deque<counter> all;
  return all;
}

/// A row holds plain function pointers, so each watched function needs a stand-in of its own.
template <class Result, class... Arguments>
class stand_ins {
 public:
  using function = Result(Arguments...) noexcept;

  static function* in_front_of(function* real, const std::string& name) {
    std::size_t place = 0;
    while (targets.at(place).real != nullptr && (targets[place].real != real || targets[place].count->name != name))
      ++place;
    if (targets[place].real == nullptr) {
      targets[place] = {real, &counters().emplace_back()};
      counters().back().name = name;
    }
    return at(place, std::make_index_sequence<capacity>());
  }

 private:
  static constexpr std::size_t capacity = 80;
  struct target {
    function* real;
    counter* count;
  };
  static inline std::array<target, capacity> targets{};

  [[gnu::noinline]] static function* counted(std::size_t place) noexcept {
    counter& count = *targets[place].count;
    if (count.calls++ == 0) std::printf("ran %s\n", count.name.c_str());
    return targets[place].real;
  }

  template <std::size_t Place>
  static Result call(Arguments... arguments) noexcept {
    return counted(Place)(arguments...);
  }

  template <std::size_t... Places>
  static function* at(std::size_t place, std::index_sequence<Places...> /*places*/) {
    return std::array<function*, capacity>{call<Places>...}[place];
  }
};

template <class Result, class... Arguments>
void watch(Result (*&function)(Arguments...) noexcept, std::string_view row, const std::string& suffix = "") {
  if (function != nullptr) function = stand_ins<Result, Arguments...>::in_front_of(function, std::string(row) + suffix);
}

void watch(transpose_kernel& row) { watch(row.run, row.name); }
void watch(convert_kernel& row) { watch(row.run, row.name); }
void watch(pool_kernel& row) { watch(row.run, row.name); }
void watch(map_kernel& row) { watch(row.run, row.name); }

void watch(softmax_kernel& row) { watch(row.run, row.name); }
void watch(layer_norm_kernel& row) { watch(row.run, row.name); }

void watch(reduce_kernel& row) {
  watch(row.fold, row.name);
  watch(row.finish, row.name, ":finish");
}

void watch(resize_kernel& row) {
  watch(row.blend_columns, row.name, ":columns");
  watch(row.blend_rows, row.name);
}

void watch(conv_kernel& row) {
  const char* const finishes[conv_finishes] = {"", ":fp32", ":fixed_point", ":rectified"};
  for (int i = 0; i < conv_finishes; ++i) {
    watch(row.accumulate[i], row.name, finishes[i]);
    watch(row.scale[i], row.name, std::string(":scale") + finishes[i]);
  }
  watch(row.requantize, row.name, ":requantize");
  watch(row.slide, row.name, ":slide");
  watch(row.winograd[0].gather, row.winograd_name, ":2x2");
  watch(row.winograd[1].gather, row.winograd_name);
  watch(row.multiply_split, row.name);
  if (row.split == nullptr) return;
  static std::deque<conv_kernel> splits;
  conv_kernel& own = splits.emplace_back(*row.split);
  watch(own);
  row.split = &own;
}

void watch(small_conv_kernel& row) {
  watch(row.dense, row.name);
  watch(row.gather, row.name, ":gather");
  watch(row.total, row.name, ":total");
  watch(row.depthwise, row.name);
}

void watch(gemm_kernel& row) {
  watch(row.multiply, row.name);
  watch(row.pack, row.name, ":pack");
  watch(row.dots, row.name, ":dots");
  watch(row.scale, row.name, ":scale");
  watch(row.casts.narrow, row.name, ":narrow");
}

void watch(float_conv_kernel& row) {
  watch(row.multiply, row.name);
  watch(row.slide, row.depthwise_name);
  watch(row.multiply_planes, row.name, ":planar");
  watch(row.slide_planes, row.depthwise_name, ":planar");
  watch(row.winograd[0].multiply, row.winograd_name, ":2x2");
  watch(row.winograd[1].multiply, row.winograd_name);
}

void watch(float_fold_kernel& row) {
  watch(row.pool[0], row.name, ":average");
  watch(row.pool[1], row.name, ":maximum");
  watch(row.sum_columns, row.name, ":sum");
  watch(row.search_columns, row.name, ":search");
  watch(row.blend, row.name, ":blend");
  watch(row.sum_decays, row.name, ":softmax");
  watch(row.sum_powers[1], row.name, ":variance");
  watch(row.turn[0], row.name, ":rotary");
}

/// Its other functions are the same template, and the tests go through every kind.
void watch(float_map_kernel& row) {
  watch(row.clamp, row.name);
  watch(row.binary[0], row.name, ":add");
  watch(row.unary[0], row.name, ":logistic");
  watch(row.gated[0], row.name, ":gated");
}

void watch(attention_kernel& row) {
  watch(row.multiply, row.name);
  watch(row.score[2], row.name, ":score");
  watch(row.mix[2], row.name, ":mix");
}

void watch(dynamic_kernel& row) { watch(row.multiply, row.name); }

}  // namespace

kernel_rows watched(kernel_rows rows) {
  for_each_family([&](family /*kind*/, auto member) {
    for (auto& row : rows.*member) watch(row);
  });
  return rows;
}

std::map<std::string, long> calls_by_name() {
  std::map<std::string, long> calls;
  for (const counter& next : counters()) calls[next.name] += next.calls;
  return calls;
}

}  // namespace testing
