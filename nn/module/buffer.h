#pragma once

#include <gradus/autograd/tensor.h>
#include <gradus/nn/module/beacon.h>

namespace gradus::nn {

/// A module's state that is saved and moved with its parameters, but never trained.
class Buffer : public Tensor {
 public:
  /// An undefined buffer, which its module leaves out.
  Buffer() {}
  /// Shares the memory of `values`, outside any graph.
  Buffer(Tensor values);
  Buffer(const Buffer& other);
  Buffer(Buffer&& other) noexcept : Tensor(std::move(other)) {}
  Buffer& operator=(Buffer other) noexcept {
    Tensor::operator=(std::move(other));
    return *this;
  }
  ~Buffer() = default;

 private:
  detail::Beacon beacon_{this};
};

}  // namespace gradus::nn
