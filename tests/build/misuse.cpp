// check.sh compiles this once for each case, and wants it to fail with the text after "expect". With none, it compiles.
#include <tenlay/layout.hpp>
#include <tenlay/ops/copy.hpp>
#include <tenlay/plan.hpp>

using namespace tenlay;

void wants_pixels(view<float, extents<1, 3, 2, 2>, nhwc> image);
void wants_nhwc(const view<const float, dextents<4>, nhwc>& image);

void misuse(view<float, extents<1, 3, 2, 2>, nchw> planar, view<float, extents<1, 3, 2, 2>, nhwc> pixels,
            [[maybe_unused]] const any_const_view& erased) {
  wants_nhwc(pixels);
  const view<const float, extents<1, 3, 2, 2>, nchw> read_only = planar;
  static_cast<void>(copy(read_only, pixels));
#if defined(NCHW_FOR_NHWC)  // expect: wrong_dim_order_use_copy_to_change_it
  wants_pixels(planar);
#elif defined(NCHW_FOR_CONST_NHWC)        // expect: order<.*1, 2, 3>.*order<.*2, 3, 1>
  wants_nhwc(planar);
#elif defined(REPEATED_AXIS_IN_ORDER)     // expect: an order must name each axis
  make_view<order<0, 0>>(planar.data(), 2, 2);
#elif defined(REPEATED_AXIS_IN_PERMUTE)   // expect: permute must name each axis
  permute<0, 1, 1, 2>(planar);
#elif defined(UNEQUAL_SIZES)              // expect: copy needs the same rank and logical sizes
  static_cast<void>(copy(planar, physical(pixels)));
#elif defined(UNEQUAL_TYPES)              // expect: copy needs the same element type
  static_cast<void>(copy(planar, view<int, extents<1, 3, 2, 2>>()));
#elif defined(UNEQUAL_SIZES_IN_FOR_EACH)  // expect: for_each needs the same rank and logical sizes
  static_cast<void>(for_each([](float, float) {}, planar, physical(pixels)));
#elif defined(WRITE_TO_CONST)             // expect: read-only|returns a const value
  read_only(0, 0, 0, 0) = 1;
#elif defined(COPY_TO_CONST)              // expect: cannot write through a view of const elements
  static_cast<void>(copy(pixels, read_only));
#elif defined(CASTING_CONST_AWAY)         // expect: converts only to a view of const elements
  static_cast<void>(erased.as<decltype(planar)>());
#elif defined(TOO_FEW_INDICES)            // expect: one index for each axis
  planar(0, 0, 0) = 1;
#elif defined(MISSPELT_NODE)              // expect: unknown_name_is_read_by_node
  static constexpr plan::node nodes[] = {plan::input("x", {4}, dtype::i8), plan::output("y")};
  static_assert(plan::network_plan(nodes).arena_bytes() <= 1024);
#elif defined(NODE_THAT_DOES_NOT_FIT)     // expect: the_plan_failed_at_node
  static constexpr plan::node nodes[] = {plan::input("x", {4}, dtype::i8), plan::reshape("y", "x", {5}),
                                         plan::output("y")};
  static_assert(plan::network_plan(nodes).arena_bytes() <= 1024);
#elif defined(NO_SUCH_AXIS)               // expect: the view has no such axis
  flip<4>(planar);
#elif defined(RESHAPE_THAT_COPIES)        // expect: axes_in_the_way<1L, 2L>|Outer = 1; long int Inner = 2
  static_cast<void>(reshape(pixels, extents<12>()));
#elif defined(FLATTEN_THAT_COPIES)        // expect: this reshape needs a copy
  static_cast<void>(flatten<1, 3>(view<float, extents<dynamic, 3, dynamic, 2>, nhwc>()));
#elif defined(RESHAPE_THAT_LOSES)         // expect: must keep the element count
  static_cast<void>(reshape(planar, extents<11>()));
#elif defined(SQUEEZE_OF_THREE)           // expect: only a size of 1 can be squeezed
  static_cast<void>(squeeze<1>(planar));
#elif defined(BROADCAST_OF_THREE)         // expect: stretch those of size 1
  static_cast<void>(broadcast(planar, extents<1, 6, 2, 2>()));
#elif defined(RELABELLED_ORDER)           // expect: use copy to change the layout
  static_cast<void>(with_order<nhwc>(planar));
#endif
}
