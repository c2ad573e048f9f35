// What a new compiler, standard or system could break: every header, every operator, the planner and files.
#ifdef _WIN32
#include <windows.h>  // With its macros, such as min, near and small.
#endif

#include <tenlay/interop/dlpack.hpp>
#include <tenlay/interop/mdspan.hpp>
#include <tenlay/interop/openmp.hpp>
#include <tenlay/interop/ostream.hpp>
#include <tenlay/io/blob.hpp>
#include <tenlay/io/tflite.hpp>
#include <tenlay/tenlay.hpp>

#include <cstdio>

#include "tests/build/every_operator.hpp"

namespace {

namespace plan = tenlay::plan;

constexpr plan::node network[] = {plan::input("image", {1, 3, 8, 8}, tenlay::dtype::i8),
                                  plan::conv("filtered", "image", 8, {3, 3}), plan::output("filtered")};
static_assert(plan::network_plan(network, {plan::strategy::explicit_layout}).copy_count() == 2);

/// The second file replaces the first. 10 and 26 are bytes that a text stream would change.
bool saves_and_loads() {
  const std::uint8_t values[2] = {10, 26};
  const auto both = tenlay::make_view<tenlay::contiguous<1>>(values, 2);
  if (!tenlay::write_npy("array.npy", tenlay::slice<0>(both, 0, 1)).ok() || !tenlay::write_npy("array.npy", both).ok())
    return false;
  const tenlay::result<tenlay::any_tensor> loaded = tenlay::read_npy("array.npy");
  const auto compared = tenlay::verify(*loaded, both);
  return compared.ok() && compared->matches() &&
         tenlay::read_program("array.npy").status().code() == tenlay::errc::bad_format;
}

}  // namespace

int main() {
  int failures = 0;
  for (const tenlay::isa tier : tenlay::all_isas) {
    tenlay::set_isa_limit(tier);
    if (tenlay::cpu_has(tier) && !every_operator_works())
      failures += std::printf("an operator is wrong under %s\n", std::string(tenlay::name_of(tier)).c_str());
  }
  if (!saves_and_loads()) failures += std::printf("a .npy file did not survive\n");
  return failures == 0 ? 0 : 1;
}
