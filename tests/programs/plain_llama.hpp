// A tiny seeded Llama, and its logits by plain loops in double.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/made_gguf.hpp"

namespace testing {

struct plain_llama {
  using row = std::vector<double>;
  static constexpr std::int64_t width = 64, hidden = 96, heads = 4, cache_heads = 2, head_size = 16, vocabulary = 51,
                                blocks = 2;

  /// @param types The matrices take them in turn. @param has_extras A head of its own, biases, and other angles.
  plain_llama(const std::vector<gguf::type>& types, bool has_extras)
      : turned(has_extras ? 8 : head_size), stretch(has_extras ? 2 : 1) {
    file.values = {{"general.architecture", gguf::text("llama")},
                   {"llama.block_count", gguf::integer(blocks)},
                   {"llama.context_length", gguf::integer(400)},
                   {"llama.embedding_length", gguf::integer(width)},
                   {"llama.feed_forward_length", gguf::integer(hidden)},
                   {"llama.attention.head_count", gguf::integer(heads)},
                   {"llama.attention.head_count_kv", gguf::integer(cache_heads)},
                   {"llama.attention.layer_norm_rms_epsilon", gguf::real(0.01F)},
                   {"llama.rope.freq_base", gguf::real(500)}};
    random_source random(98);
    std::size_t turn = 0;
    const auto add_layer = [&](const std::string& name, std::int64_t outputs, std::int64_t inputs) {
      file.tensors[name + ".weight"] =
          gguf::random_tensor(random, types[turn++ % types.size()], {outputs, inputs}, 0.25);
      if (has_extras && name[0] == 'b')
        file.tensors[name + ".bias"] = gguf::random_tensor(random, gguf::f32, {outputs}, 0.25);
    };
    const auto add_gains = [&](const std::string& name, std::int64_t size) {
      file.tensors[name + ".weight"] = gguf::random_tensor(random, gguf::f32, {size}, 0.5, 1);
    };
    add_layer("token_embd", vocabulary, width);
    add_gains("output_norm", width);
    for (int i = 0; i < blocks; ++i) {
      const std::string block = "blk." + std::to_string(i) + ".";
      for (const char* const name : {"attn_norm", "ffn_norm"}) add_gains(block + name, width);
      for (const char* const name : {"attn_k", "attn_v"}) add_layer(block + name, cache_heads * head_size, width);
      for (const char* const name : {"attn_q", "attn_output"}) add_layer(block + name, width, width);
      for (const char* const name : {"ffn_gate", "ffn_up"}) add_layer(block + name, hidden, width);
      add_layer(block + "ffn_down", width, hidden);
    }
    if (!has_extras) return;
    add_layer("output", vocabulary, width);
    add_gains("rope_freqs", 4);
    file.values["llama.rope.dimension_count"] = gguf::integer(8);
    file.values["llama.rope.scaling.factor"] = gguf::real(2);
  }

  /// The logits after one more token.
  row next(std::int64_t id) {
    const row& table = *find("token_embd.weight");
    row x(table.begin() + id * width, table.begin() + (id + 1) * width);
    for (std::size_t i = 0; i < blocks; ++i) {
      const std::string block = "blk." + std::to_string(i) + ".";
      const row seen = normed(block + "attn_norm", x);
      const std::size_t position = keys[i].size();
      keys[i].push_back(rotated(times(block + "attn_k", seen), position));
      values[i].push_back(times(block + "attn_v", seen));
      add(x,
          times(block + "attn_output", attended(rotated(times(block + "attn_q", seen), position), keys[i], values[i])));
      const row fed = normed(block + "ffn_norm", x);
      const row gate = times(block + "ffn_gate", fed);
      row up = times(block + "ffn_up", fed);
      for (std::size_t k = 0; k < up.size(); ++k) up[k] *= gate[k] / (1 + std::exp(-gate[k]));
      add(x, times(block + "ffn_down", up));
    }
    return times(find("output.weight") != nullptr ? "output" : "token_embd", normed("output_norm", x));
  }

  gguf::file file;

 private:
  const row* find(const std::string& name) const {
    return file.tensors.count(name) == 0 ? nullptr : &file.tensors.at(name).values;
  }

  static void add(row& x, const row& more) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] += more[i];
  }

  static double dot(const double* a, const double* b, std::size_t count) {
    return std::inner_product(a, a + count, b, 0.0);
  }

  row times(const std::string& name, const row& x) const {
    const row& weights = *find(name + ".weight");
    row y;
    for (std::size_t first = 0; first < weights.size(); first += x.size())
      y.push_back(dot(&weights[first], x.data(), x.size()));
    if (const row* const bias = find(name + ".bias")) add(y, *bias);
    return y;
  }

  row normed(const std::string& name, row x) const {
    const double root = std::sqrt(dot(x.data(), x.data(), x.size()) / width + 0.01);
    const row& gains = *find(name + ".weight");
    for (std::size_t i = 0; i < x.size(); ++i) x[i] *= gains[i] / root;
    return x;
  }

  row rotated(row x, std::size_t position) const {
    const row* const factors = find("rope_freqs.weight");
    for (std::size_t i = 0; i < x.size(); i += 2) {
      const std::size_t place = i % head_size;
      if (place >= turned) continue;
      const double angle = static_cast<double>(position) *
                           std::pow(500, -static_cast<double>(place) / static_cast<double>(turned)) / stretch /
                           (factors == nullptr ? 1 : (*factors)[place / 2]);
      const double first = x[i];
      x[i] = first * std::cos(angle) - x[i + 1] * std::sin(angle);
      x[i + 1] = first * std::sin(angle) + x[i + 1] * std::cos(angle);
    }
    return x;
  }

  static row attended(const row& query, const std::vector<row>& all_keys, const std::vector<row>& all_values) {
    row mixed(query.size());
    for (std::size_t head = 0; head < heads; ++head) {
      const std::size_t own = head / (heads / cache_heads) * head_size;
      double* const out = &mixed[head * head_size];
      double total = 0;
      for (std::size_t token = 0; token < all_keys.size(); ++token) {
        const double weight =
            std::exp(dot(&query[head * head_size], &all_keys[token][own], head_size) / std::sqrt(head_size));
        const double* const value = &all_values[token][own];
        for (std::size_t k = 0; k < head_size; ++k) out[k] += weight * value[k];
        total += weight;
      }
      for (std::size_t k = 0; k < head_size; ++k) out[k] /= total;
    }
    return mixed;
  }

  std::size_t turned;
  double stretch;
  std::vector<row> keys[blocks], values[blocks];
};

}  // namespace testing
