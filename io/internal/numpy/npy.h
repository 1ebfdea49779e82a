// A .npy file is "\x93NUMPY", a version in two bytes, the header's length in two bytes (four from
// version 2 on), the header, and then one array's elements.
#pragma once

#include <gradus/autograd/tensor.h>
#include <gradus/core/function_ref.h>

namespace gradus::detail {

/// Reads an array from `size` bytes, of which `read` gives exactly as many as it is asked for.
Tensor read_npy(uint64_t size, FunctionRef<void(void*, size_t)> read);

/// The two parts of a tensor's .npy file.
class NpyBytes {
 public:
  explicit NpyBytes(const Tensor& tensor);

  std::string_view header() const { return header_; }
  std::string_view elements() const;

 private:
  Tensor packed_;
  std::string header_;
};

}  // namespace gradus::detail
