// usage: fuzz program|bundle|npy|network|tflite|blob|gguf CORPUS_FOLDER [libFuzzer's options and more folders]
#include <sys/mman.h>
#include <unistd.h>
#include <tenlay/io.hpp>
#include <tenlay/io/blob.hpp>
#include <tenlay/io/tflite.hpp>
#include <tenlay/io/tflite_outline.hpp>
#include <tenlay/ops/embedding.hpp>
#include <tenlay/plan/delegation.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "bench/lab/layers.hpp"
#include "support/must.hpp"
#include "tests/support/made_blob.hpp"
#include "tests/support/made_gguf.hpp"
#include "tests/support/made_program.hpp"
#include "tests/support/made_tflite.hpp"

using namespace tenlay;
using support::must;

namespace {

void expect(bool holds) {
  if (!holds) std::abort();
}

/// A file that holds these bytes until the next call.
const char* as_file(std::string_view bytes) {
  static const int file = memfd_create("fuzz", 0);
  static const std::string path = "/proc/self/fd/" + std::to_string(file);
  expect(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));
  return path.c_str();
}

/// Against a flipped view, so that every element is read twice and the search for an order runs.
void read_all_of(const any_const_view& tensor) {
  must(verify(tensor, tensor.rank() > 0 ? must(flip(tensor, 0)) : tensor));
}

void try_program(std::string_view bytes) {
  const result<program_info> program = read_program(bytes.data(), bytes.size());
  expect(read_program(as_file(bytes)).status().message() == program.status().message());
  for (const method_info& method : program->methods) {
    for (const slot_info& slot : method.inputs) expect(!slot.order_is_ambiguous() || slot.has_dim_order());
  }
}

void try_bundle(std::string_view bytes) {
  const result<bundle> read = read_bundle(bytes.data(), bytes.size());
  int tensors_left = 20;
  for (const test_suite& suite : read->suites) {
    for (const test_case& next : suite.cases) {
      for (const test_value& value : next.inputs) {
        if (value.kind == value_kind::tensor && tensors_left-- > 0) read_all_of(value.tensor);
      }
    }
  }
  if (!read.ok() || tensors_left < 0 || !check_suites(read->program, read->suites).ok()) return;
  expect(write_bundle("/dev/null", read->program_data, read->program_bytes, read->suites).ok());
}

void try_npy(std::string_view bytes) {
  const result<any_tensor> array = read_npy(as_file(bytes));
  if (array.ok()) read_all_of(array->view());
}

void try_network(std::string_view bytes) {
  try {
    detail::stand_in_arrays nothing;
    const lab::model read = lab::with_layers(lab::read_network_file(as_file(bytes)), nothing);
    const plan::list<plan::node> nodes = read.network.nodes();
    for (const plan::strategy choice : plan::all_strategies) {
      // A plan that fails for no node's fault could be one that overlaps.
      const plan::network_plan<> made(nodes.begin(), static_cast<std::size_t>(nodes.size()),
                                      {choice, plan::memory_planner::search, 16, bytes.size() % 2 == 0});
      expect(made.status().code() != errc::overlap && made.status().code() != errc::short_buffer);
      if (!made.ok()) return;
      expect(made.arena_bytes() >= made.peak_live_bytes());
    }
  } catch (const std::runtime_error& /*refusal*/) {
  }
}

/// Whatever is read, and can be created, also runs.
void try_tflite(std::string_view bytes) {
  constexpr std::size_t small = 1 << 18;
  const result<plan::outline> outline = outline_tflite(bytes.data(), bytes.size());
  for (const target& toolchain : delegate_targets) (void)plan::delegation_of(*outline, toolchain);
  const result<net::network> model = read_tflite(bytes.data(), bytes.size(), {tflite_runtime::micro, true});
  if (*net::runner::storage_bytes(*model) > 16 * small) return;
  const result<net::runner> runner = net::runner::create(*model);
  const result<net::planned_network> planned =
      net::plan_network(*model, *runner, {plan::all_strategies[bytes.size() % std::size(plan::all_strategies)]});
  if (planned->scratch_bytes() > small) return;
  std::vector<std::byte> arena(planned->scratch_bytes());
  const auto is_opaque = [](const net::layer& layer) { return layer.as<net::opaque>() != nullptr; };
  if (std::none_of(model->layers().begin(), model->layers().end(), is_opaque))
    must(runner->run(*planned, {arena.data(), arena.size()}));
}

/// With its checksum mended, so that changes reach the text. Whatever can be planned, at any sizes, is run.
void try_blob(std::string_view bytes) {
  constexpr std::size_t small = 1 << 18;
  if (bytes.size() < 16) return;
  const std::string blob = testing::sealed(std::string(bytes));
  result<blob_network> read = read_blob(blob.data(), blob.size());
  if (*net::runner::storage_bytes(read->network) > 16 * small) return;
  const result<net::runner> runner = net::runner::create(read->network);
  const std::int64_t rows = 2 + blob.back() % 2;
  const std::int64_t integer = 5 * rows;
  const float zeros[64] = {};
  const any_const_view x = make_view<contiguous<2>>(zeros, rows, 16);
  const auto planned =
      net::direct_plans(read->varying).plan_for(read->network, *runner, {{&x, 1}, {nullptr, 0}, {&integer, 1}});
  if (!planned.ok() || (*planned)->scratch_bytes() > small) return;
  std::vector<any_tensor> results;
  std::vector<any_view> outputs;
  for (const any_const_view& wanted : (*planned)->outputs()) {
    if (wanted.element_count() > index_t{small}) return;
    outputs.push_back(
        results.emplace_back(must(any_tensor::create(wanted.dtype(), wanted.sizes(), wanted.dim_order()))).view());
  }
  std::vector<std::byte> arena((*planned)->scratch_bytes());
  must((*planned)->run(*runner, {&x, 1}, detail::listed(outputs), {arena.data(), arena.size()}));
}

void read_all_of(const gguf_value& value) {
  (void)value.as_real();
  (void)value.as_text();
  const result<std::vector<gguf_value>> items = value.as_array();
  expect(items.ok() == (value.type == gguf_value_type::array));
  for (const gguf_value& item : *items) read_all_of(item);
}

/// Every view that it gives is read to its end.
void try_gguf(std::string_view bytes) {
  const result<gguf_file> file = read_gguf(bytes.data(), bytes.size());
  for (const gguf_entry& entry : file->metadata) read_all_of(entry.value);
  for (const gguf_tensor& tensor : file->tensors) {
    if (const result<any_const_view> plain = tensor.as_view(); plain.ok()) read_all_of(*plain);
    const result<quantized_matrix> matrix = tensor.as_quantized();
    if (!matrix.ok()) continue;
    const std::int64_t last = tensor.sizes[0] - 1;
    any_tensor row = must(any_tensor::create(dtype::f32, {1, tensor.sizes[1]}, {0, 1}));
    must(embed(*matrix, make_view<contiguous<1>>(&last, 1), row));
    (void)linear_8da4w::create(*matrix);
    (void)linear_8da8w::create(*matrix);
  }
}

void write_seeds(const std::string& parser, const std::string& folder) {
  std::filesystem::create_directories(folder);
  const auto save = [&](const char* name, const std::string& bytes) { std::ofstream(folder + name) << bytes; };
  const std::string program = testing::made_program({testing::usual_method()});
  const float pixels[12] = {1, 2, 3};
  const std::int16_t words[6] = {4, 5};
  const auto image = make_view<nchw>(pixels, 1, 3, 2, 2);
  if (parser == "program") {
    save("/plain", program);
    save("/segments", testing::with_segments(program, 0));
  } else if (parser == "bundle") {
    const test_case one{{image, make_view<contiguous<2>>(words, 2, 3), -7, true, 0.5}, {image}};
    expect(write_bundle((folder + "/usual").c_str(), program.data(), program.size(), {{"forward", {one}}}).ok());
  } else if (parser == "npy") {
    must(write_npy((folder + "/image").c_str(), image));
    must(write_npy((folder + "/fortran").c_str(), make_view<order<1, 0>>(words, 2, 3)));
  } else if (parser == "blob") {
    save("/sums", testing::blob_of_row_sums());
  } else if (parser == "gguf") {
    save("/sampler", testing::gguf::sampler().bytes());
  } else if (parser == "tflite") {
    save("/classifier", testing::tflite::small_classifier().bytes());
  } else {
    save("/ds_cnn", lab::built_in_text("ds_cnn"));
    save("/others",
         "tenlay network 1\ninput x sizes=1,2,6,6 dtype=i8\nconstant k sizes=2,1,1\nadd a x k\npad p a padding=1,2\n"
         "max_pool m p kernel=3,5 stride=1 ceil_mode=yes\navg_pool v m kernel=1 count_padding=yes\n"
         "concatenate c v x axis=-1\npermute t c axes=0,2,3,1\nrelu6 r t\noutput r\noutput m\n");
    save("/converted",
         "tenlay network 1\ninput u sizes=1,4,3,3 dtype=u8\nrequantize x u\nsilu s x\nmul m s x\n"
         "transposed_conv t m channels=2 kernel=3 stride=2 output_padding=1\nresize r t size=5,4 mode=bilinear\n"
         "slice c r starts=0,1,4,0 sizes=1,1,4,4 steps=1,1,-1,1\nmatmul p c c\nlayer_norm n p\nlog_softmax l n\n"
         "pad e l padding=1 mode=reflect\nmean a e axes=2 keep_axes=yes\narg_max i e axis=2\noutput a\noutput i\n");
  }
}

void (*try_parser)(std::string_view) = nullptr;

}  // namespace

/// Takes the first argument away from libFuzzer.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::map<std::string, decltype(try_parser)> parsers = {
      {"program", try_program}, {"bundle", try_bundle}, {"npy", try_npy},  {"network", try_network},
      {"tflite", try_tflite},   {"blob", try_blob},     {"gguf", try_gguf}};
  char** const words = *argv;
  expect(*argc >= 3 && parsers.count(words[1]) == 1);
  try_parser = parsers.at(words[1]);
  if (!std::filesystem::is_regular_file(words[2])) write_seeds(words[1], words[2]);
  words[1] = words[0];
  ++*argv;
  --*argc;
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_parser({reinterpret_cast<const char*>(data), size});
  return 0;
}
