#include <tenlay/io.hpp>

#include <cstring>
#include <numeric>

#include "tests/support/expect.hpp"
#include "tests/support/fenced.hpp"
#include "tests/support/made_program.hpp"
#include "tests/support/random.hpp"
#include "tests/support/temp_folder.hpp"

using namespace tenlay;
using namespace testing;

namespace {

/// From memory that ends at a fence.
status read_either(const std::string& bytes) {
  const fenced_bytes memory(bytes.size());
  std::memcpy(memory.data(), bytes.data(), bytes.size());
  const bool is_bundle = bytes.size() > 4 && bytes[4] == 'B';
  return is_bundle ? read_bundle(memory.data(), memory.size()).status()
                   : read_program(memory.data(), memory.size()).status();
}

status read_one(const slot_info& slot) { return read_either(made_program({{"m", {slot}, {}, {}, {}, {}}})); }

}  // namespace

TEST_CASE("ExecuTorch's own programs read correctly") {
  const method_info add = must(read_program(vector_path("programs/add.pte").c_str())).methods.at(0);
  CHECK((add.name == "forward" && add.inputs.size() == 1 && add.outputs.at(0).sizes == dims{3}));
  CHECK(
      (add.arena_bytes == std::vector<std::int64_t>{32} && add.operators == std::vector<std::string>{"aten::add.out"}));

  const method_info spotter = must(read_program(vector_path("programs/keyword_spotting.pte").c_str())).methods.at(0);
  const slot_info& input = spotter.inputs.at(0);
  CHECK((input.type == dtype::f32 && input.sizes == dims{1, 1, 49, 10} && input.order == dims{0, 2, 1, 3}));
  CHECK((spotter.outputs.at(0).sizes == dims{1, 12} && spotter.arena_bytes.at(0) == 16000));
  CHECK((spotter.operators.size() == 8 && spotter.operators[4] == "cortex_m::pad.out" && spotter.delegates.empty()));

  const bundle stored = must(read_bundle(vector_path("programs/bundled_program.bpte").c_str()));
  REQUIRE((stored.suites.at(0).cases.size() == 10 && check_suites(stored.program, stored.suites).ok()));
  const std::int32_t twos[] = {2, 2, 2, 2};
  const any_const_view last = stored.suites[0].cases[9].expected_outputs.at(0).tensor;
  CHECK(must(verify(make_view<contiguous<2>>(twos, 2, 2), last)).matches());
}

TEST_CASE("a program reads the same from memory and from a file, however large its segments") {
  const temp_folder folder;
  const std::string bytes = made_program({usual_method()});
  constexpr std::int64_t segment_bytes = std::int64_t{4} << 30;
  const std::string head = with_segments(bytes, segment_bytes);
  const std::string path = folder.write("large.pte", head);
  std::filesystem::resize_file(path, head.size() + segment_bytes - 1);
  CHECK_REFUSED(read_program(path.c_str()), bad_format, "cut short of the size in its header");
  std::filesystem::resize_file(path, head.size() + segment_bytes);

  // Whatever follows the metadata in memory would fault.
  const fenced_bytes memory(head.size());
  std::memcpy(memory.data(), head.data(), head.size());
  for (const program_info& program : {must(read_program(path.c_str())), must(read_program(bytes.data(), bytes.size())),
                                      must(read_program(memory.data(), head.size() + segment_bytes))}) {
    const std::vector<slot_info>& inputs = program.methods.at(0).inputs;
    REQUIRE((program.find("forward") != nullptr && program.find("other") == nullptr && inputs.size() == 5));
    CHECK((inputs[0].sizes == dims{1, 3, 2, 2} && inputs[0].order == dims{0, 2, 3, 1} && inputs[0].type == dtype::f32));
    CHECK((inputs[1].dynamism == dynamism::bounded && inputs[2].integer == -7 && inputs[3].integer == 1 &&
           inputs[4].real == 0.5));
  }
}

TEST_CASE("a damaged program is refused with the cause") {
  const temp_folder folder;
  std::string bytes = made_program({usual_method()});
  CHECK_REFUSED(read_either(""), bad_format, "it is empty");
  CHECK_REFUSED(read_either("PK\3\4 an archive"), bad_format, "bytes 4 to 7 are not ET12");
  CHECK_REFUSED(read_either("....ET13...."), unsupported, "another version");
  CHECK_REFUSED(read_bundle(bytes.data(), bytes.size()), bad_format, "it is a program, not a bundle");
  CHECK_REFUSED(read_program(folder.path().c_str()), io_error, "folder");
  CHECK_REFUSED(read_program((folder.path() + "/no").c_str()), io_error, "no such file");
  CHECK_REFUSED(read_program(nullptr, 9), null_pointer, "null");
  CHECK_REFUSED(read_one(tensor_slot(dtype::f32, {2, -1}, {0, 1})), invalid_argument, "a tensor's sizes");
  CHECK_REFUSED(read_one(tensor_slot(dtype::f32, {2, 2}, {1, 1})), invalid_argument, "a tensor's dim order");
  CHECK_REFUSED(read_one(scalar_slot(static_cast<value_kind>(12), 0)), bad_format, "no known kind");
  CHECK_REFUSED(read_either(made_program({usual_method()}, 20000)), unsupported, "refers to the same parts too often");
  bytes[3] = 0x7F;
  CHECK_REFUSED(read_either(bytes), bad_format, "an offset points outside it");
}

TEST_CASE("no part of a real file is taken for the whole, and no damage makes a read leave it") {
  random_source random(1);
  for (const char* const name : {"add.pte", "keyword_spotting.pte", "bundled_program.bpte"}) {
    const std::string whole = contents_of(vector_path("programs/") + name);
    // The last few bytes may be padding.
    for (std::size_t size = 0; size + 4 < whole.size(); size += 1 + size / 500) {
      INFO(name << " cut to " << size);
      REQUIRE(!read_either(whole.substr(0, size)).ok());
    }
    int refused = 0;
    for (int trial = 0; trial < 2000; ++trial) {
      std::string bytes = whole;
      for (int i = 0; i < 4; ++i)
        bytes[random.below(std::min<std::size_t>(bytes.size(), 15000))] = static_cast<char>(random.bits());
      refused += read_either(bytes).ok() ? 0 : 1;
    }
    CHECK(refused > 50);
  }
}

TEST_CASE("an order is ambiguous where contiguous and channels-last lie alike") {
  CHECK(tensor_slot(dtype::f32, {2, 1, 8, 8}, {0, 1, 2, 3}).order_is_ambiguous());
  CHECK(tensor_slot(dtype::f32, {2, 8, 1, 1}, {0, 2, 3, 1}).order_is_ambiguous());
  CHECK(!tensor_slot(dtype::f32, {1, 3, 8, 8}, {0, 2, 3, 1}).order_is_ambiguous());
  CHECK(!tensor_slot(dtype::f32, {1, 8}, {0, 1}).order_is_ambiguous());
}

TEST_CASE("bind passes an equivalent layout, and converts or refuses another") {
  float values[12];
  std::iota(std::begin(values), std::end(values), 0.0F);
  const slot_info slot = usual_method().inputs[0];
  const bound_tensor same = must(bind_slot(slot, make_view<order<2, 3, 0, 1>>(values, 1, 3, 2, 2)));
  CHECK((!same.converted() && same.view.data() == values && same.view.strides() == dims{12, 1, 6, 3}));

  const auto planar = make_view<nchw>(values, 1, 3, 2, 2);
  CHECK_REFUSED(bind_slot(slot, planar), layout_mismatch, "not in the declared dim order");
  const fenced_bytes memory(must(any_tensor::storage_bytes(dtype::f32, slot.sizes)));
  for (const bound_tensor& bound :
       {must(bind_slot(slot, planar, other_layout::convert)), must(bind_slot(slot, planar, memory.as<storage>()))}) {
    const auto* const stored = static_cast<const float*>(bound.view.data());
    CHECK((bound.converted() && bound.view.dim_order() == slot.order && stored[1] == 4 && stored[3] == 1));
  }
  CHECK_REFUSED(bind_slot(slot, planar, storage{memory.data(), 8}), short_buffer, "");
  CHECK_REFUSED(bind_slot(slot, make_view<nhwc>(values, 1, 3, 1, 2)), shape_mismatch, "axis 2");
  CHECK_REFUSED(bind_slot(tensor_slot(static_cast<dtype>(23), {12}, {0}), planar), unsupported, "dtype code");
}
