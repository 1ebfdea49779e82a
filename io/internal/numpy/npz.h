// An .npz file is a zip archive with a NAME.npy for each array.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus::detail {

TensorMap read_npz(const std::string& path);
void write_npz(const TensorMap& tensors, bool compress, const std::string& path);

}  // namespace gradus::detail
