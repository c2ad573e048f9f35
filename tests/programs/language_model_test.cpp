#include <tenlay/io.hpp>

#include "support/text.hpp"
#include "tests/programs/plain_llama.hpp"
#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/support/test_tensor.hpp"

using namespace testing;

namespace {

struct llama_run {
  llama_run(const gguf::file& model, const int32s& ids) : model_path(folder.write("tiny.gguf", model.bytes())) {
    must(tenlay::write_npy(ids_path.c_str(), test_tensor::vector(ids)));
  }

  program_run with(const std::string& options) const {
    return run_program("language_model", shell_word(model_path) + " --tokens " + shell_word(ids_path) + " " + options);
  }

  temp_folder folder;
  std::string model_path, ids_path = folder.write("ids.npy", "");
};

int32s random_prompt(std::size_t count) {
  random_source random(99);
  int32s ids(count);
  for (std::int32_t& id : ids) id = random.between(0, plain_llama::vocabulary - 1);
  return ids;
}

/// The RMS error of the program's logits, over their own.
double error_of(plain_llama model, std::size_t tokens, const std::string& options = "") {
  const int32s ids = random_prompt(tokens);
  const llama_run run(model.file, ids);
  const std::string path = run.folder.write("logits.npy", "");
  REQUIRE(run.with(options + " --logits " + shell_word(path)).exit_status == 0);
  const tenlay::any_tensor logits = must(tenlay::read_npy(path.c_str()));
  REQUIRE((logits.view().dtype() == tenlay::dtype::f32 &&
           logits.view().sizes() == tenlay::dims{ids.size(), plain_llama::vocabulary}));
  const auto* found = static_cast<const float*>(logits.view().data());
  double errors = 0;
  double squares = 0;
  for (const std::int32_t id : ids) {
    for (const double wanted : model.next(id))
      errors += std::pow(static_cast<double>(*found++) - wanted, 2), squares += wanted * wanted;
  }
  return std::sqrt(errors / squares);
}

}  // namespace

TEST_CASE("language_model gives the logits of a plain loop") {
  CHECK(error_of({{gguf::f32}, false}, 300, "--threads 2") < 1e-5);
  CHECK(error_of({{gguf::bf16, gguf::f16, gguf::f32}, true}, 20, "--cache f32 --tokens-first --threads 1") < 1e-5);
  CHECK(error_of({{gguf::f16}, false}, 20) < 2e-3);
  CHECK(error_of({{gguf::f32}, false}, 20, "--cache bf16") < 2e-2);
  // What remains comes from inputs in int8.
  CHECK(error_of({{gguf::q4_0}, false}, 40) < 0.03);
  CHECK(error_of({{gguf::q8_0, gguf::q4_0, gguf::q4_0, gguf::q4_1, gguf::f16}, true}, 40) < 0.03);
}

TEST_CASE("language_model generates exactly so many tokens, each the likeliest") {
  plain_llama model({gguf::f32}, true);
  const int32s ids = random_prompt(260);
  const llama_run run(model.file, ids);
  plain_llama::row logits;
  for (const std::int32_t id : ids) logits = model.next(id);
  std::string wanted;
  for (int i = 0; i < 12; ++i) {
    const auto id = std::max_element(logits.begin(), logits.end()) - logits.begin();
    wanted += std::to_string(id) + "\n";
    logits = model.next(id);
  }
  CHECK(run.with("--generate 12").output == wanted);

  const std::string table = run.with("--generate 3 --csv --threads 1").output;
  double prefill = 0;
  double decode = 0;
  CHECK(std::sscanf(table.c_str(),
                    "prompt_tokens,generated_tokens,threads,prefill_tokens_per_s,decode_tokens_per_s\n260,3,1,%lf,%lf",
                    &prefill, &decode) == 2);
  CHECK((prefill > 0 && decode > 0 && std::count(table.begin(), table.end(), '\n') == 2));
}

TEST_CASE("language_model names what is wrong with a model or a prompt") {
  const gguf::file sound = plain_llama({gguf::q4_0}, false).file;
  const auto refuses = [](const gguf::file& model, const int32s& ids, const std::string& cause,
                          const std::string& options = "") {
    const program_run run = llama_run(model, ids).with(options);
    return run.exit_status == 1 && run.says(cause);
  };
  const auto with_value = [&](const std::string& name, const std::string& value) {
    gguf::file changed = sound;
    changed.values[name] = value;
    return changed;
  };
  const auto with_tensor = [&](const std::string& name, const gguf::tensor& tensor) {
    gguf::file changed = sound;
    changed.tensors[name] = tensor;
    return changed;
  };
  CHECK(refuses(sound, {}, "has no tokens"));
  CHECK(refuses(sound, {0, 51}, "token 51 is outside the vocabulary of 51"));
  CHECK(refuses(sound, {0}, "401 tokens are more than the model's context length of 400", "--generate 400"));
  CHECK(refuses(with_value("general.architecture", gguf::text("gemma")), {0}, "is 'gemma', not llama"));
  CHECK(
      refuses(with_value("llama.block_count", gguf::integer(3)), {0}, "blk.2.attn_norm.weight: the file has no such"));
  CHECK(refuses(with_value("llama.attention.head_count", gguf::integer(0)), {0}, "head_count: must be from 1"));
  CHECK(refuses(with_value("llama.feed_forward_length", gguf::integer(32)), {0}, "ffn_gate.weight: has sizes"));
  CHECK(refuses(with_value("llama.rope.scaling.type", gguf::text("yarn")), {0}, "is 'yarn'"));
  CHECK(refuses(with_tensor("output.weight", {gguf::q6_k, {51, 64}}), {0}, "output.weight: Q6_K"));
  CHECK(refuses(with_tensor("blk.0.attn_q_norm.weight", sound.tensors.at("output_norm.weight")), {0}, "attn_q_norm"));

  const llama_run run(sound, {0});
  CHECK(run.with("--logits " + shell_word(run.model_path)).says("would overwrite the input"));
  CHECK(support::read_bytes(run.model_path) == sound.bytes());
}
