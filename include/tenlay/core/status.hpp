#pragma once

#include <cstdint>
#include <string_view>

#include "tenlay/core/detail/text_writer.hpp"
#include "tenlay/core/dtype.hpp"

namespace tenlay {

enum class errc : std::uint8_t {
  ok,
  invalid_argument,  ///< A parameter is outside its range.
  out_of_range,      ///< An index or an axis does not exist.
  null_pointer,
  misaligned,  ///< Data is not aligned for its element type.
  rank_mismatch,
  shape_mismatch,
  dtype_mismatch,
  layout_mismatch,
  overflow,      ///< A size, an offset or a sum would not fit its type.
  overlap,       ///< An output shares memory with itself or with something that the call reads.
  short_buffer,  ///< Scratch or storage is smaller than its size query asked for.
  out_of_memory,
  read_only,    ///< A writable view was asked of memory that is flagged read-only.
  unsupported,  ///< Well-formed, but past a stated limit.
  io_error,
  bad_format,  ///< A file, or saved weights, cannot be read as what they should be.
};

/// Success, or why a call was refused: a code, static text and a few numbers. It owns nothing.
/// With TENLAY_STRIP_MESSAGES it is the code alone.
class [[nodiscard]] status {
 public:
  /// What `node`, `axis`, `channel`, `expected` and `actual` return when they do not apply.
  static constexpr std::int64_t none = INT64_MIN;

  TENLAY_KEYED constexpr status() noexcept = default;
#ifdef TENLAY_STRIP_MESSAGES
  TENLAY_KEYED constexpr status(errc code, const char* /*message*/) noexcept : code_(code) {}
#else
  /// @param message Text that outlives the status, such as a literal.
  TENLAY_KEYED constexpr status(errc code, const char* message) noexcept : message_(message), code_(code) {}
#endif

  TENLAY_KEYED constexpr bool ok() const noexcept { return code_ == errc::ok; }
  /// The same as `ok`.
  TENLAY_KEYED constexpr explicit operator bool() const noexcept { return ok(); }
  TENLAY_KEYED constexpr errc code() const noexcept { return code_; }
  TENLAY_KEYED constexpr std::string_view message() const noexcept { return message_; }
  /// The argument at fault, such as "weights". May be empty.
  TENLAY_KEYED constexpr std::string_view subject() const noexcept { return subject_; }
  /// The index of the node at fault, in a network or in a model's file.
  TENLAY_KEYED constexpr std::int64_t node() const noexcept { return node_ < 0 ? none : node_; }
  TENLAY_KEYED constexpr std::int64_t axis() const noexcept { return axis_ < 0 ? none : axis_; }
  /// For a fault that lies between two axes.
  TENLAY_KEYED constexpr std::int64_t other_axis() const noexcept { return other_axis_ < 0 ? none : other_axis_; }
  /// The channel, or the row of weights, whose constant is at fault.
  TENLAY_KEYED constexpr std::int64_t channel() const noexcept { return channel_ < 0 ? none : channel_; }
  TENLAY_KEYED constexpr std::int64_t expected() const noexcept { return expected_; }
  TENLAY_KEYED constexpr std::int64_t actual() const noexcept { return actual_; }

#ifdef TENLAY_STRIP_MESSAGES
  TENLAY_KEYED constexpr status about(const char* /*subject*/) const noexcept { return *this; }
  TENLAY_KEYED constexpr status at_axis(std::int64_t /*axis*/, std::int64_t /*other_axis*/ = -1) const noexcept {
    return *this;
  }
  TENLAY_KEYED constexpr status at_node(std::int64_t /*node*/) const noexcept { return *this; }
  TENLAY_KEYED constexpr status at_channel(std::int64_t /*channel*/) const noexcept { return *this; }
  TENLAY_KEYED constexpr status expecting(std::int64_t /*expected*/) const noexcept { return *this; }
  TENLAY_KEYED constexpr status got(std::int64_t /*actual*/) const noexcept { return *this; }
#else
  /// Each of these returns a copy with one more fact.
  TENLAY_KEYED constexpr status about(const char* subject) const noexcept {
    status copy = *this;
    copy.subject_ = subject;
    return copy;
  }
  TENLAY_KEYED constexpr status at_axis(std::int64_t axis, std::int64_t other_axis = -1) const noexcept {
    status copy = *this;
    copy.axis_ = static_cast<std::int8_t>(axis);
    copy.other_axis_ = static_cast<std::int8_t>(other_axis);
    return copy;
  }
  TENLAY_KEYED constexpr status at_node(std::int64_t node) const noexcept {
    status copy = *this;
    copy.node_ = detail::saturated<std::int32_t>(node);
    return copy;
  }
  TENLAY_KEYED constexpr status at_channel(std::int64_t channel) const noexcept {
    status copy = *this;
    copy.channel_ = detail::saturated<std::int32_t>(channel);
    return copy;
  }
  TENLAY_KEYED constexpr status expecting(std::int64_t expected) const noexcept {
    status copy = *this;
    copy.expected_ = expected;
    return copy;
  }
  TENLAY_KEYED constexpr status got(std::int64_t actual) const noexcept {
    status copy = *this;
    copy.actual_ = actual;
    return copy;
  }
#endif

  /// Writes one line, such as "output: wrong size (axis 1, expected 8, got 3)", cut to fit and terminated.
  /// @return The length of the whole line, as snprintf does.
  TENLAY_KEYED constexpr std::size_t format(char* buffer, std::size_t capacity) const noexcept {
    detail::text_writer out(buffer, capacity);
    if (ok()) return (out << "ok").length();
    if (!subject().empty()) out << subject() << ": ";
    out << message();

    const char* const labels[] = {"node ", other_axis_ < 0 ? "axis " : "axes ", "", "channel ", "expected ", "got "};
    const std::int64_t facts[] = {node(), axis(), other_axis(), channel(), expected_, actual_};
    bool opened = false;
    for (int i = 0; i < 6; ++i) {
      if (facts[i] == none) continue;
      out << (i == 2 ? " and " : opened ? ", " : " (") << labels[i];
      opened = true;
      if (code_ == errc::dtype_mismatch && i > 3) {
        out << name_of(static_cast<dtype>(facts[i]));
      } else {
        out << facts[i];
      }
    }
    return (out << (opened ? ")" : "")).length();
  }

 private:
#ifdef TENLAY_STRIP_MESSAGES
  static constexpr const char* message_ = "refused";
  static constexpr const char* subject_ = "";
  static constexpr std::int64_t expected_ = none, actual_ = none;
  static constexpr std::int32_t node_ = -1, channel_ = -1;
  static constexpr std::int8_t axis_ = -1, other_axis_ = -1;
#else
  const char* message_ = "";
  const char* subject_ = "";
  std::int64_t expected_ = none;
  std::int64_t actual_ = none;
  std::int32_t node_ = -1;
  std::int32_t channel_ = -1;
  std::int8_t axis_ = -1;
  std::int8_t other_axis_ = -1;
#endif
  errc code_ = errc::ok;
};

}  // namespace tenlay

/// Returns from the enclosing function if the status is a failure.
#define TENLAY_TRY(...)                                                                               \
  do {                                                                                                \
    if (const ::tenlay::status tenlay_tried = (__VA_ARGS__); !tenlay_tried.ok()) return tenlay_tried; \
  } while (false)
