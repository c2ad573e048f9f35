// Runs a GGUF file of the Llama architecture on tenlay's operators.
#include <tenlay/interop/openmp.hpp>
#include <tenlay/io/gguf.hpp>
#include <tenlay/io/npy_read.hpp>
#include <tenlay/io/npy_write.hpp>
#include <tenlay/ops.hpp>

#include <algorithm>
#include <exception>
#include <optional>
#include <set>
#include <variant>

#include "support/command_line.hpp"
#include "support/input_files.hpp"
#include "support/isa_limit.hpp"
#include "support/mapped_file.hpp"
#include "support/must.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"

using namespace tenlay;
using support::must;

namespace {

constexpr index_t most_count = 1 << 24;  // Of anything that the file counts.
constexpr index_t chunk_tokens = 256;    // A longer prompt is taken in parts.

any_tensor matrix(index_t rows, index_t columns) {
  return must(any_tensor::create(dtype::f32, {rows, columns}, {0, 1}));
}
any_view part(const any_view& whole, int axis, index_t first, index_t count) {
  return must(slice(whole, axis, first, first + count));
}
any_const_view as_view(const std::vector<float>& values) {
  return make_view<contiguous<1>>(values.data(), values.size());
}

/// Whatever is missing, or of the wrong size, is an error that names it.
class model_file {
 public:
  explicit model_file(const std::string& path)
      : path_(path), bytes_(path), file_(must(read_gguf(bytes_.data(), bytes_.size()), path)) {}

  std::runtime_error error(std::string_view name, const std::string& cause) const {
    return std::runtime_error(place_of(name) + ": " + cause);
  }
  std::string place_of(std::string_view name) const { return path_ + ": " + support::printable(name); }

  index_t count(const std::string& name, std::optional<index_t> otherwise = {}) const {
    const std::int64_t found = value<std::int64_t>(name, &gguf_value::as_integer, otherwise);
    if (found < 1 || found > most_count) throw error(name, "must be from 1 to " + std::to_string(most_count));
    return found;
  }
  double real(const std::string& name, std::optional<double> otherwise = {}) const {
    return value(name, &gguf_value::as_real, otherwise);
  }
  std::string text(const std::string& name, std::optional<std::string_view> otherwise = {}) const {
    return support::printable(value(name, &gguf_value::as_text, otherwise));
  }

  bool has(const std::string& name) const { return file_.find_tensor(name) != nullptr; }

  /// @param sizes A first one of 0 stands for any.
  const gguf_tensor& tensor(const std::string& name, dims sizes) {
    if (!has(name)) throw error(name, "the file has no such tensor");
    const gguf_tensor& found = *file_.find_tensor(name);
    if (sizes[0] == 0 && !found.sizes.empty()) sizes[0] = std::clamp<std::int64_t>(found.sizes[0], 1, most_count);
    if (found.sizes != sizes)
      throw error(name, "has sizes " + to_string(found.sizes) + ", but the model needs " + to_string(sizes));
    if (!found.is_quantized()) must(found.as_view(), place_of(name));
    used_.insert(found.name);
    return found;
  }

  std::vector<float> floats(const std::string& name, index_t size, std::optional<float> otherwise = {}) {
    std::vector<float> values(static_cast<std::size_t>(size), otherwise.value_or(0));
    if (!otherwise || has(name))
      must(convert(must(tensor(name, {size}).as_view(), place_of(name)), make_view<contiguous<1>>(values.data(), size)),
           place_of(name));
    return values;
  }

  /// To leave one out would give wrong results in silence.
  void check_all_used() const {
    for (const gguf_tensor& next : file_.tensors) {
      if (used_.count(next.name) == 0) throw error(next.name, "the Llama architecture has no such tensor");
    }
  }

 private:
  template <class T>
  T value(const std::string& name, result<T> (gguf_value::*read)() const noexcept, std::optional<T> otherwise) const {
    const gguf_value* const found = file_.find_value(name);
    if (found == nullptr && !otherwise) throw error(name, "the file has no such value");
    return found == nullptr ? *otherwise : must((found->*read)(), place_of(name));
  }

  std::string path_;
  support::mapped_file bytes_;
  gguf_file file_;
  std::set<std::string_view> used_;
};

/// Linear layers that read one input, and whose outputs lie side by side. Quantized ones of one type run as one.
class projection {
 public:
  struct layer {
    std::string name;
    index_t outputs;
  };

  projection(model_file& file, index_t inputs, const std::vector<layer>& layers) {
    const auto weights_of = [&](const layer& one) -> const gguf_tensor& {
      return file.tensor(one.name + ".weight", {one.outputs, inputs});
    };
    for (auto next = layers.begin(); next != layers.end();) {
      const gguf_tensor& first = weights_of(*next);
      const std::string place = file.place_of(first.name);
      std::vector<quantized_matrix> stack;
      std::vector<float> bias;
      do {
        if (first.is_quantized()) stack.push_back(must(weights_of(*next).as_quantized(), place));
        const std::vector<float> own = file.floats(next->name + ".bias", next->outputs, 0);
        bias.insert(bias.end(), own.begin(), own.end());
      } while (++next != layers.end() && first.is_quantized() && weights_of(*next).type == first.type);

      const dynamic_linear_params by_group{no_clamp, input_scales::by_group};
      const auto add = [&](auto made) { stacks_.emplace_back(must(std::move(made), place), bias.size()); };
      if (stack.empty()) {
        add(linear_f32::create(*first.as_view(), as_view(bias), {no_clamp, first.as_view()->dtype()}));
      } else if (stack[0].values.dtype() == dtype::u8) {
        add(linear_8da4w::create({stack.data(), stack.size()}, as_view(bias), by_group));
      } else {
        add(linear_8da8w::create({stack.data(), stack.size()}, as_view(bias), by_group));
      }
    }
  }

  void run(const any_view& input, const any_view& output, const executor& threads) const {
    index_t done = 0;
    for (const auto& [stack, outputs] : stacks_) {
      const any_view own = stacks_.size() == 1 ? output : part(output, 1, done, outputs);
      std::visit([&](const auto& linear) { must(linear.run(input, own, threads)); }, stack);
      done += outputs;
    }
  }

 private:
  std::vector<std::pair<std::variant<linear_8da4w, linear_8da8w, linear_f32>, index_t>> stacks_;
};

struct llama_sizes {
  explicit llama_sizes(const model_file& file)
      : width(file.count("llama.embedding_length")),
        hidden(file.count("llama.feed_forward_length")),
        heads(file.count("llama.attention.head_count")),
        cache_heads(file.count("llama.attention.head_count_kv", heads)),
        head_size(file.count("llama.attention.key_length", width / heads)),
        turned(file.count("llama.rope.dimension_count", head_size)),
        context(file.count("llama.context_length", most_count)) {
    if (heads % cache_heads != 0) throw file.error("llama.attention.head_count_kv", "must divide the count of heads");
    if (turned % 2 != 0 || turned > head_size)
      throw file.error("llama.rope.dimension_count", "must be even, and fit a head");
  }

  index_t width, hidden, heads, cache_heads, head_size, turned, context;
};

struct llama_block {
  llama_block(model_file& file, const std::string& name, const llama_sizes& n)
      : attention_gains(file.floats(name + "attn_norm.weight", n.width)),
        feed_forward_gains(file.floats(name + "ffn_norm.weight", n.width)),
        queries_keys_values(file, n.width,
                            {{name + "attn_q", n.heads * n.head_size},
                             {name + "attn_k", n.cache_heads * n.head_size},
                             {name + "attn_v", n.cache_heads * n.head_size}}),
        attention_output(file, n.heads * n.head_size, {{name + "attn_output", n.width}}),
        gate_and_up(file, n.width, {{name + "ffn_gate", n.hidden}, {name + "ffn_up", n.hidden}}),
        down(file, n.hidden, {{name + "ffn_down", n.width}}) {}

  std::vector<float> attention_gains, feed_forward_gains;
  projection queries_keys_values, attention_output, gate_and_up, down;
};

/// The constants, which any number of sequences can share.
struct llama {
  explicit llama(model_file& file)
      : sizes(file),
        embedding(file.tensor("token_embd.weight", {0, sizes.width})),
        head(file, sizes.width, {{file.has("output.weight") ? "output" : "token_embd", vocabulary()}}),
        head_gains(file.floats("output_norm.weight", sizes.width)),
        stretches(file.floats("rope_freqs.weight", sizes.turned / 2, 1)),
        rotary_base(file.real("llama.rope.freq_base", 10000)),
        norm(must(rms_norm_f32::create({static_cast<float>(file.real("llama.attention.layer_norm_rms_epsilon"))}),
                  file.place_of("llama.attention.layer_norm_rms_epsilon"))) {
    const std::string scaling = file.text("llama.rope.scaling.type", "linear");
    if (scaling != "linear" && scaling != "none")
      throw file.error("llama.rope.scaling.type", "is '" + scaling + "', not linear or none");
    const double factor =
        scaling == "none" ? 0 : file.real("llama.rope.scaling.factor", file.real("llama.rope.scale_linear", 0));
    for (float& stretch : stretches) stretch *= factor == 0 ? 1 : static_cast<float>(factor);
    for (index_t i = 0; i < file.count("llama.block_count"); ++i)
      blocks.emplace_back(file, "blk." + std::to_string(i) + ".", sizes);
    file.check_all_used();
  }

  index_t vocabulary() const { return embedding.sizes[0]; }

  llama_sizes sizes;
  gguf_tensor embedding;
  projection head;
  std::vector<float> head_gains, stretches;
  double rotary_base;
  std::vector<llama_block> blocks;
  rms_norm_f32 norm;
  rotary_f32 rotary = must(rotary_f32::create());
  attention_f32 attention = must(attention_f32::create());
  gated_f32 gated = must(gated_f32::create());
  add_f32 add = must(add_f32::create());
};

/// The tensors of some tokens on their way through the blocks.
struct chunk {
  chunk(const llama_sizes& n, index_t tokens)
      : states(matrix(tokens, n.width)),
        spare(matrix(tokens, n.width)),
        projected(matrix(tokens, (n.heads + 2 * n.cache_heads) * n.head_size)),
        attended(matrix(tokens, n.heads * n.head_size)),
        hidden(matrix(tokens, 2 * n.hidden)),
        cosines(matrix(tokens, n.turned / 2)),
        sines(matrix(tokens, n.turned / 2)),
        gate(part(hidden, 1, 0, n.hidden)),
        up(part(hidden, 1, n.hidden, n.hidden)) {
    const auto by_heads = [&](const any_view& rows) {
      return must(transpose(must(reshape(rows, {1, tokens, -1, n.head_size})), 1, 2));
    };
    const any_view heads = by_heads(projected);
    queries = part(heads, 1, 0, n.heads);
    queries_and_keys = part(heads, 1, 0, n.heads + n.cache_heads);
    keys_and_values =
        must(reshape(part(heads, 1, n.heads, 2 * n.cache_heads), {2, n.cache_heads, tokens, n.head_size}));
    attended_heads = by_heads(attended);
  }

  any_tensor states, spare, projected, attended, hidden, cosines, sines;  // Each has a row for each token.
  any_view gate, up;
  any_view queries, queries_and_keys, keys_and_values, attended_heads;  // Of sizes N,heads,tokens,values.
};

/// One text so far.
class sequence {
 public:
  /// @param cache_order Of the axes parts,heads,tokens,values. The parts are each block's keys and then its values.
  sequence(const llama& model, index_t tokens, dtype cache_type, const dims& cache_order, const executor& threads)
      : model_(model),
        threads_(threads),
        cache_(must(any_tensor::create(
                        cache_type, {2 * model.blocks.size(), model.sizes.cache_heads, tokens, model.sizes.head_size},
                        cache_order),
                    "the cache")) {}

  /// @param logits A row for each of the last of the ids.
  void append(const any_view& ids, const any_view& logits) {
    const index_t skipped = ids.size(0) - logits.size(0);
    for (index_t done = 0; done < ids.size(0); done += chunk_tokens) {
      const index_t end = std::min(done + chunk_tokens, ids.size(0));
      chunk now(model_.sizes, end - done);
      run_blocks(part(ids, 0, done, end - done), now);
      if (const index_t first = std::max(done, skipped); first < end) {
        const any_view states = part(now.states, 0, first - done, end - first);
        must(model_.norm.run(states, as_view(model_.head_gains), states, threads_));
        model_.head.run(states, part(logits, 0, first - skipped, end - first), threads_);
      }
    }
  }

 private:
  void run_blocks(const any_view& ids, chunk& now) {
    const gguf_tensor& table = model_.embedding;
    must(table.is_quantized() ? embed(*table.as_quantized(), ids, now.states)
                              : embed(*table.as_view(), ids, now.states));
    must(fill_rotary_tables(model_.rotary_base, length_, now.cosines, now.sines, as_view(model_.stretches)),
         "llama.rope");
    const any_view fresh = part(cache_, 2, length_, ids.size(0));
    const any_view filled = part(cache_, 2, 0, length_ += ids.size(0));
    index_t place = 0;
    for (const llama_block& block : model_.blocks) {
      must(model_.norm.run(now.states, as_view(block.attention_gains), now.spare, threads_));
      block.queries_keys_values.run(now.spare, now.projected, threads_);
      must(model_.rotary.run(now.queries_and_keys, now.cosines, now.sines, now.queries_and_keys, threads_));
      must(convert(now.keys_and_values, part(fresh, 0, place, 2), threads_));
      must(model_.attention.run(now.queries, part(filled, 0, place, 1), part(filled, 0, place + 1, 1),
                                now.attended_heads, threads_));
      block.attention_output.run(now.attended, now.spare, threads_);
      must(model_.add.run(now.states, now.spare, now.states, threads_));

      must(model_.norm.run(now.states, as_view(block.feed_forward_gains), now.spare, threads_));
      block.gate_and_up.run(now.spare, now.hidden, threads_);
      must(model_.gated.run(now.gate, now.up, now.gate, threads_));
      block.down.run(now.gate, now.spare, threads_);
      must(model_.add.run(now.states, now.spare, now.states, threads_));
      place += 2;
    }
  }

  const llama& model_;
  executor threads_;
  any_tensor cache_;
  index_t length_ = 0;
};

struct request {
  std::string model, tokens, logits;
  index_t generated = 0;
  int threads = 0;
  bool csv = false;
  std::optional<dtype> cache_type;
  dims cache_order{0, 1, 2, 3};
};

/// Empty if it printed the help.
std::optional<request> parse_request(const std::vector<std::string>& words) {
  request given;
  support::command_line line("language_model",
                             "Runs a GGUF file of the Llama architecture, and prints the ids that it generates.");
  line.required("MODEL", "The .gguf file", given.model);
  line.option("--tokens", "IDS.npy", "The prompt, as int32", [&](const std::string& path) { given.tokens = path; });
  line.option("--logits", "OUT.npy", "Writes a row of float32 for each token of the prompt",
              [&](const std::string& path) { given.logits = path; });
  line.option("--generate", "N", "Continues greedily for exactly N tokens", [&](const std::string& word) {
    given.generated = must(support::parse_integer(word));
    if (given.generated < 0 || given.generated > most_count)
      throw std::runtime_error("must be from 0 to " + std::to_string(most_count));
  });
  line.count("--threads", "How many to use (one for each core)", 64, given.threads);
  line.flag("--csv", "Prints only a header and a row, with the speeds", [&] { given.csv = true; });
  line.option("--cache", "TYPE", "f32, f16 or bf16 (f16, or f32 if the keys' weights are)",
              [&](const std::string& name) {
                if (name != "f32" && name != "f16" && name != "bf16")
                  throw std::runtime_error("must be f32, f16 or bf16");
                given.cache_type = name == "f32" ? dtype::f32 : name == "f16" ? dtype::f16 : dtype::bf16;
              });
  line.flag("--tokens-first", "Keeps a token's heads together in the cache, and not a head's tokens", [&] {
    given.cache_order = {0, 2, 1, 3};
  });
  line.option("--isa", "TIER", "Uses no kernel above this", support::limit_isa_to);
  if (!line.parse(words)) return std::nullopt;
  if (given.tokens.empty()) throw std::runtime_error("--tokens is required");
  return given;
}

/// A tokenizer may give a batch of one, and int64.
std::vector<std::int64_t> read_prompt(const std::string& path) {
  const any_tensor file = must(read_npy(path.c_str()), path);
  const any_const_view ids = file.view();
  if (ids.dtype() != dtype::i32 && ids.dtype() != dtype::i64)
    throw std::runtime_error(path + ": must be int32, not " + std::string(name_of(ids.dtype())));
  if (ids.element_count() == 0) throw std::runtime_error(path + ": has no tokens");
  if (ids.rank() > 0 && ids.element_count() != ids.size(ids.rank() - 1))
    throw std::runtime_error(path + ": must be one row of tokens, but has sizes " + to_string(ids.sizes()));
  std::vector<std::int64_t> all(static_cast<std::size_t>(ids.element_count()));
  must(convert(must(reshape(ids, {-1})), make_view<contiguous<1>>(all.data(), all.size())), path);
  return all;
}

void check_prompt(const request& given, const std::vector<std::int64_t>& prompt, const llama& model) {
  for (const std::int64_t id : prompt) {
    if (id < 0 || id >= model.vocabulary())
      throw std::runtime_error(given.tokens + ": token " + std::to_string(id) + " is outside the vocabulary of " +
                               std::to_string(model.vocabulary()));
  }
  if (const index_t total = static_cast<index_t>(prompt.size()) + given.generated; total > model.sizes.context)
    throw std::runtime_error(std::to_string(total) + " tokens are more than the model's context length of " +
                             std::to_string(model.sizes.context));
}

void continue_text(const request& given, const llama& model, const any_view& prompt, const executor& threads) {
  const index_t count = prompt.size(0);
  sequence text(model, count + given.generated, *given.cache_type, given.cache_order, threads);
  any_tensor logits = matrix(given.logits.empty() ? 1 : count, model.vocabulary());
  const double prefill = support::microseconds([&] { text.append(prompt, logits); });
  if (!given.logits.empty()) must(write_npy(given.logits.c_str(), logits), given.logits);

  const any_view last = part(logits, 0, logits.view().size(0) - 1, 1);
  const reduce_f32 arg_max = must(reduce_f32::create({reduction::arg_max, {1}, false}));
  const double decode = support::microseconds([&] {
    for (index_t i = 0; i < given.generated; ++i) {
      std::int32_t id = 0;
      const auto next = make_view<contiguous<1>>(&id, 1);
      must(arg_max.run(last, next));
      if (!given.csv) std::printf("%d\n", id), support::flush_standard_output();
      text.append(next, last);
    }
  });
  if (!given.csv) return;
  std::printf("prompt_tokens,generated_tokens,threads,prefill_tokens_per_s,decode_tokens_per_s\n%td,%td,%d,%.6g,%.6g\n",
              count, given.generated, threads.concurrency(), 1e6 * static_cast<double>(count) / prefill,
              given.generated == 0 ? 0 : 1e6 * static_cast<double>(given.generated) / decode);
}

void serve(request given) {
  support::input_files inputs;
  inputs.add(given.model);
  inputs.add(given.tokens);
  inputs.check_output(given.logits);
  std::vector<std::int64_t> prompt = read_prompt(given.tokens);
  model_file file(given.model);
  if (const std::string kind = file.text("general.architecture"); kind != "llama")
    throw file.error("general.architecture", "is '" + kind + "', not llama");
  const llama model(file);
  check_prompt(given, prompt, model);
  const bool has_wide_keys =
      file.tensor("blk.0.attn_k.weight", {0, model.sizes.width}).type_name() == std::string("F32");
  given.cache_type = given.cache_type.value_or(has_wide_keys ? dtype::f32 : dtype::f16);

  std::exception_ptr failure;  // None may leave the team.
  openmp_pool(given.threads).with_team([&](const executor& threads) {
    try {
      continue_text(given, model, make_view<contiguous<1>>(prompt.data(), prompt.size()), threads);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("language_model", [&] {
    if (const std::optional<request> given = parse_request({argv + 1, argv + argc})) serve(*given);
    return 0;
  });
}
