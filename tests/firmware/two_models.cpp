// Two embedded models take turns in one arena. Each macro brings a mistake that must not compile.
#include <cstring>

#include "2 Spotting!.hpp"
#include "every.hpp"

namespace {

#ifdef SMALL_ARENA
tenlay::net::arena_for<n2_spotting_model> arena;
#else
tenlay::net::arena_for<n2_spotting_model, every_model> arena;
static_assert(sizeof(arena) < n2_spotting_model::arena_bytes + every_model::arena_bytes);
#endif

template <class Model>
bool gives_its_sample(int pause_at) {
  for (const tenlay::net::sample& input : Model::sample_inputs)
    std::memcpy(arena.bytes + input.offset, input.values, static_cast<std::size_t>(input.bytes));
  bool right = Model::steps.run(arena, 0, pause_at) && Model::steps.run(arena, pause_at, Model::steps.count);
  for (const tenlay::net::sample& output : Model::sample_outputs)
    right =
        right && std::memcmp(arena.bytes + output.offset, output.values, static_cast<std::size_t>(output.bytes)) == 0;
  return right && Model::sample_outputs.size() > 0 && !Model::steps.run(arena, 0, Model::steps.count + 1);
}

}  // namespace

int main() {
#ifdef WRONG_LAYOUT
  using layout = tenlay::nhwc;
#else
  using layout = tenlay::nchw;
#endif
  const tenlay::view<float, tenlay::extents<2, 3, 13, 11>, layout> image = every_model::input_0(arena);
  const bool ports_are_right = static_cast<void*>(image.data()) == arena.bytes + every_model::sample_inputs[0].offset &&
                               every_model::input_1.zero_point == 120 && every_model::output_6(arena).size(1) == 12;
  return ports_are_right && gives_its_sample<every_model>(3) && gives_its_sample<n2_spotting_model>(0) &&
                 gives_its_sample<every_model>(0)
             ? 0
             : 1;
}
