// A build step: writes models, with their plans, as a header of constants for firmware.
#include <tenlay/io/detail/file.hpp>

#include "bench/lab/embed/board_plan.hpp"
#include "bench/lab/embed/header.hpp"
#include "bench/lab/model_file.hpp"
#include "bench/lab/trial.hpp"
#include "examples/support/model_folder.hpp"
#include "support/command_line.hpp"
#include "support/text.hpp"

namespace {

namespace plan = tenlay::plan;
using support::must;
using tenlay::any_tensor;

lab::model as_model(support::chain read) {
  lab::model made{read.name, ", layer ", std::move(read.network)};
  made.inputs.push_back(must(any_tensor::create(tenlay::dtype::i8, read.input.sizes(), tenlay::contiguous_order(4))));
  must(tenlay::copy(read.input, made.inputs[0]));
  return made;
}

lab::model read_folder(const std::filesystem::path& folder, support::input_files& files) {
  const std::vector<std::filesystem::path> layers = support::layers_in(folder);
  files.add_folder(folder);
  for (const std::filesystem::path& layer : layers) files.add_folder(layer);
  return as_model(support::read_model(folder, layers, 24));
}

/// What the model gives on this machine. Running it also checks it.
std::vector<any_tensor> computed(const lab::model& subject) {
  subject.check_supported();
  const auto operators = tenlay::net::runner::create(subject.network);
  subject.must(operators.status());
  return lab::trial(subject, *operators, plan::strategy::nhwc_io, tenlay::openmp_pool(1)).run_once();
}

void take_expected(const std::filesystem::path& folder, any_tensor& output) {
  for (const char* const name : {"logits.npy", "expected.npy"}) {
    const std::string path = folder / name;
    if (!std::filesystem::exists(path)) continue;
    const any_tensor expected = support::read_array(path);
    if (expected.view().element_count() != output.view().element_count())
      throw std::runtime_error(folder.filename().string() +
                               ": the expected output does not have the size of the last layer's");
    return must(tenlay::view_copy(expected, output.view().sizes(), output), path);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("embed_model", [&] {
    std::string path;
    std::vector<std::string> models;
    lab::options given;
    plan::strategy strategy = tenlay::net::usual_options.strategy;
    support::command_line line("embed_model",
                               "Writes models, with their plans, as a header of constants for firmware.");
    line.required("HEADER", "The file to write. Its name gives the model's: keywords.hpp has keywords_model.", path);
    line.rest("MODEL", "A .tflite file, a network file or a model folder (DS-CNN with seeded weights otherwise)",
              models);
    lab::add_model_options(line, given);
    line.option("--core", "NAME", "Plan only for m0, m4, m7, m33 or m55, which may take less RAM than planning for any",
                [&](const std::string& name) { given.core = &lab::core_named(support::lower_case(name)); });
    line.option("--strategy", "NAME", "The layouts of the inputs and the outputs, as the lab names them (nhwc_io)",
                [&](const std::string& name) { strategy = lab::strategy_named(support::lower_case(name)); });
    line.bytes("--ram", "Stream it, in the fewest instructions that an arena of this size allows", given.ram);
    if (!line.parse({argv + 1, argv + argc})) return 0;
    if (given.ram) strategy = plan::strategy::streamed;

    lab::header_writer header(lab::model_name_for(path), given.core);
    support::input_files files;
    const auto add = [&](const lab::model& subject, const std::filesystem::path& folder) {
      std::vector<any_tensor> outputs = computed(subject);
      if (!folder.empty()) take_expected(folder, outputs[0]);
      const lab::placement placed =
          lab::place_on_board(subject, strategy, given.core, given.ram ? std::max<std::int64_t>(*given.ram, 1) : 0);
      if (given.ram && placed.plan().arena_bytes() > *given.ram)
        throw std::runtime_error(subject.source + ": does not fit: its least arena is " +
                                 std::to_string(placed.plan().arena_bytes()) + " bytes");
      header.add(placed, &outputs);
    };
    if (models.empty()) add(as_model(support::seeded_ds_cnn()), {});
    for (const std::string& name : models) {
      std::error_code unknown;  // Reading it says why.
      if (!std::filesystem::is_directory(name, unknown)) {
        given.network = name;
        add(lab::load_model(given, files), {});
        continue;
      }
      const std::filesystem::path folder = (std::filesystem::absolute(name) / "").lexically_normal().parent_path();
      add(read_folder(folder, files), folder);
    }
    files.add_folder(given.weights);
    files.add_folder(given.inputs);
    files.check_output(path);
    const std::string text = header.text();
    tenlay::detail::output_file file;
    must(file.open(path.c_str()), path);
    file.write(text.data(), text.size());
    must(file.commit(), path);
    return 0;
  });
}
