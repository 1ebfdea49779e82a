#pragma once

#include <gradus/kernels/backend.h>

namespace gradus::kernels {

/// Complex numbers as two arrays of one shape. An `imag` that is undefined reads as zeros, and is not
/// written.
struct ComplexArray {
  Array real;
  Array imag;
  /// For half a spectrum: each frequency stands for its negative too, and so counts twice unless it is its
  /// own.
  bool is_doubled = false;
};

/// out[k] = scale * the sum over j of in[j] * exp(sign * 2 pi i j k / length), along `dim`. Either side may
/// be shorter than `length` there. All arrays are on the CPU, in float32 or float64, and none is empty.
struct Fourier {
  int64_t dim;
  int64_t length;
  int sign;
  double scale;
  ComplexArray in;
  ComplexArray out;
};

}  // namespace gradus::kernels
