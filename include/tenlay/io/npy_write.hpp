#pragma once

#include <cstdint>

#include "tenlay/io/detail/npy_header.hpp"
#include "tenlay/io/detail/row_major.hpp"

namespace tenlay {
namespace detail {
inline namespace TENLAY_ISA_KEY {

/// Byte for byte what numpy.save writes.
inline void write_npy_header(output_file& file, std::string_view code, const dims& sizes, bool fortran_order) noexcept {
  constexpr std::size_t prefix = 10;
  constexpr std::size_t growth_digits = 21;  // NumPy leaves room for the outermost size to grow in place.
  char text[192 + 21 * max_rank];
  text_writer out(text, sizeof(text));
  const std::string_view byte_order =
      code.size() == 2 && code[1] == '1' ? "|" : std::string_view(&native_byte_order, 1);
  out << "{'descr': '" << byte_order << code << "', 'fortran_order': " << (fortran_order ? "True" : "False")
      << ", 'shape': (";
  for (int axis = 0; axis < sizes.size(); ++axis) out << (axis == 0 ? "" : ", ") << sizes[axis];
  out << (sizes.size() == 1 ? ",), }" : "), }");
  if (!sizes.empty()) {
    const std::size_t digits = (text_writer(nullptr, 0) << sizes[fortran_order ? sizes.size() - 1 : 0]).length();
    for (std::size_t i = digits; i < growth_digits; ++i) out << " ";
  }
  do {
    out << " ";
  } while ((prefix + out.length() + 1) % 64 != 0);
  out << "\n";

  const char version_and_length[] = {1, 0, static_cast<char>(out.length() & 0xFFU),
                                     static_cast<char>(out.length() >> 8U)};
  file.write(npy_magic.data(), npy_magic.size());
  file.write(version_and_length, sizeof(version_and_length));
  file.write(text, out.length());
}

}  // namespace TENLAY_ISA_KEY
}  // namespace detail

inline namespace TENLAY_ISA_KEY {

/// Saves the logical array as numpy.save would: in Fortran order if it lies so, and otherwise in C order.
///
/// A file that exists is replaced only once the new one is whole.
/// @return `errc::io_error`, or `errc::unsupported` for bf16, which NumPy lacks.
inline status write_npy(const char* path, const any_const_view& tensor) noexcept {
  TENLAY_TRY(tensor.check());
  std::string_view code;
  for (const detail::npy_code& known : detail::npy_codes) code = known.type == tensor.dtype() ? known.code : code;
  if (code.empty()) return {errc::unsupported, "NumPy has no bf16: convert it to f32 first"};
  TENLAY_TRY(any_tensor::storage_bytes(tensor.dtype(), tensor.sizes()).status());  // As `read_npy` demands.

  const auto lies_in = [&](const dims& order) {
    return detail::check_dense_in(tensor.sizes(), tensor.strides(), order).ok();
  };
  const dims reversed = detail::npy_order(tensor.rank(), true);
  const bool fortran_order = !lies_in(contiguous_order(tensor.rank())) && lies_in(reversed);

  detail::output_file file;
  TENLAY_TRY(file.open(path));
  detail::write_npy_header(file, code, tensor.sizes(), fortran_order);
  TENLAY_TRY(detail::write_row_major(file, fortran_order ? *permute(tensor, reversed) : tensor));
  return file.commit();
}

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
