#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/extremes.cuh>
#include <gradus/kernels/cuda/building_blocks/multi_tensor.cuh>

#include <math.h>

namespace gradus::kernels::cuda {
namespace {

template <class T>
struct Sgd {
  using Number = T;
  static constexpr size_t kArrays = 3;

  struct Own {
    bool has_momentum;
    bool first_step;
  };

  explicit Sgd(const SgdRule& rule)
      : lr(rule.lr),
        momentum(rule.momentum),
        intake(1 - rule.dampening),
        decay(rule.weight_decay),
        nesterov(rule.nesterov) {}

  void add_to(MultiTensor<Sgd>& tensors, const SgdSlot& slot) const {
    tensors.add({&slot.parameter, &slot.grad, &slot.momentum}, {slot.momentum.defined(), slot.first_step});
  }

  __device__ void apply(const Own& own, std::array<T, kArrays>& values) const {
    auto& [parameter, grad, velocity] = values;
    if (decay != 0) grad += decay * parameter;
    if (own.has_momentum) {
      velocity = own.first_step ? grad : momentum * velocity + intake * grad;
      grad = nesterov ? grad + momentum * velocity : velocity;
    }
    parameter -= lr * grad;
  }

  T lr, momentum, intake, decay;
  bool nesterov;
};

template <class T>
struct Adam {
  using Number = T;
  static constexpr size_t kArrays = 5;

  struct Own {
    T step_size;
    T deviation_correction;
    bool amsgrad;
  };

  explicit Adam(const AdamRule& given)
      : rule(given),
        mean_intake(1 - rule.beta1),
        beta2(rule.beta2),
        square_intake(1 - rule.beta2),
        eps(rule.eps),
        grad_decay(rule.decoupled ? 0 : rule.weight_decay),
        shrinkage(rule.decoupled ? 1 - rule.lr * rule.weight_decay : 1) {}

  void add_to(MultiTensor<Adam>& tensors, const AdamSlot& slot) const {
    const auto step = static_cast<double>(slot.step);
    tensors.add({&slot.parameter, &slot.grad, &slot.mean, &slot.square, &slot.max_square},
                {static_cast<T>(rule.lr / (1 - pow(rule.beta1, step))),
                 static_cast<T>(sqrt(1 - pow(rule.beta2, step))), slot.max_square.defined()});
  }

  __device__ void apply(const Own& own, std::array<T, kArrays>& values) const {
    auto& [parameter, grad, mean, square, max_square] = values;
    if (grad_decay != 0) grad += grad_decay * parameter;
    mean += mean_intake * (grad - mean);
    square = beta2 * square + square_intake * grad * grad;
    if (!own.amsgrad || beats(square, max_square)) max_square = square;
    parameter =
        shrinkage * parameter - own.step_size * mean / (sqrt(max_square) / own.deviation_correction + eps);
  }

  AdamRule rule;
  T mean_intake, beta2, square_intake, eps, grad_decay, shrinkage;
};

template <class Update, class Slot>
void update_slots(const Gpu& gpu, const Update& update, std::span<const Slot> slots) {
  MultiTensor<Update> tensors(gpu, update);
  for (const Slot& slot : slots)
    if (detail::compute_type(slot.parameter.dtype()) == tensors.kDType) update.add_to(tensors, slot);
  tensors.finish();
}

}  // namespace

void CudaBackend::sgd_step(const SgdRule& rule, std::span<const SgdSlot> slots) {
  update_slots(gpu_, Sgd<float>(rule), slots);
  update_slots(gpu_, Sgd<double>(rule), slots);
}

void CudaBackend::adam_step(const AdamRule& rule, std::span<const AdamSlot> slots) {
  update_slots(gpu_, Adam<float>(rule), slots);
  update_slots(gpu_, Adam<double>(rule), slots);
}

}  // namespace gradus::kernels::cuda
