// The header of a .npy file, a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
#pragma once

#include <gradus/core/shape.h>

namespace gradus::detail {

struct NpyHeader {
  std::string descr;  ///< the byte order, the kind of number and its bytes
  bool fortran_order = false;
  Shape shape;
};

NpyHeader parse_npy_header(std::string_view text);

}  // namespace gradus::detail
