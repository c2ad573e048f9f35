// A build step: turns model folders into a header of constants, for the firmware in this folder.
#include <tenlay/io/detail/file.hpp>

#include "examples/cortex_m/header_writer.hpp"
#include "examples/support/model_folder.hpp"
#include "support/command_line.hpp"
#include "support/input_files.hpp"

namespace {

using support::must;

/// Running a model here also checks it.
tenlay::any_tensor computed(const support::chain& model) {
  const auto runner = model.create<support::chain_runner>();
  const auto planned = must(tenlay::net::plan_network(model.network, runner), model.name);
  const tenlay::dims sizes = planned.scheduled().outputs[0].view.sizes();
  tenlay::any_tensor output = must(tenlay::any_tensor::create(tenlay::dtype::i8, sizes, tenlay::contiguous_order(4)));
  must(runner.run(planned, {model.input}, {output}), model.name);
  return output;
}

/// What the last layer must give: by the folder if it says, and else by this machine.
tenlay::any_tensor expected_of(const support::chain& model, const std::filesystem::path& folder) {
  tenlay::any_tensor output = computed(model);
  for (const char* const name : {"logits.npy", "expected.npy"}) {
    const std::string path = folder / name;
    if (!std::filesystem::exists(path)) continue;
    const tenlay::any_tensor expected = support::read_array(path);
    if (expected.view().element_count() != output.view().element_count())
      throw std::runtime_error(model.name + ": the expected output does not have the size of the last layer's");
    must(tenlay::view_copy(expected, output.view().sizes(), output), path);
    break;
  }
  return output;
}

}  // namespace

int main(int argc, char** argv) {
  return support::report_errors("embed_model", [&] {
    std::string path;
    std::vector<std::string> folders;
    support::command_line line("embed_model", "Writes models as constant arrays, for the Cortex-M firmware.");
    line.required("HEADER", "The file to write", path);
    line.rest("FOLDER", "A model (DS-CNN with seeded weights otherwise)", folders);
    if (!line.parse({argv + 1, argv + argc})) return 0;

    firmware::header_writer header;
    support::input_files inputs;
    if (folders.empty()) {
      const support::chain model = support::seeded_ds_cnn();
      header.add(model, computed(model));
    }
    for (const std::string& given : folders) {
      const std::filesystem::path folder = (std::filesystem::absolute(given) / "").lexically_normal().parent_path();
      const std::vector<std::filesystem::path> layers = support::layers_in(folder);
      inputs.add_folder(folder);
      for (const std::filesystem::path& layer : layers) inputs.add_folder(layer);
      const support::chain model = support::read_model(folder, layers, 24);
      header.add(model, expected_of(model, folder));
    }
    inputs.check_output(path);
    const std::string text = header.text();
    tenlay::detail::output_file file;
    must(file.open(path.c_str()), path);
    file.write(text.data(), text.size());
    must(file.commit(), path);
    return 0;
  });
}
