// The optimizers' steps: one pass over each parameter, and one parallel loop for all of them.
#include <gradus/kernels/cpu/cpu_backend.h>
#include <gradus/kernels/cpu/simd/math.h>

GRADUS_SIMD_BEGIN
namespace {

// The arrays of all slots, each dense in its parameter's order and compute type, end to end.
class Workload {
 public:
  // A state may be undefined.
  void add(const Array& parameter, const Array& grad, std::initializer_list<const Array*> states) {
    const Dims order = parameter.memory_order();
    const DType dtype = compute_type(parameter.dtype());
    const auto updated = [&](const Array& array) { return address(array, order, dtype, true); };
    Entry& entry = entries_.emplace_back(
        Entry{total_, parameter.numel(), dtype, updated(parameter), address(grad, order, dtype, false)});
    std::ranges::transform(states, entry.states.begin(), [&](const Array* state) { return updated(*state); });
    total_ += parameter.numel();
  }

  // Calls `update(slot, parameter, grad, states, count)` on ranges that cover everything.
  template <class Update>
  void run(const Update& update) const {
    parallel_for(total_, 2, [&](int64_t begin, int64_t end) {
      for (size_t slot = 0; slot < entries_.size(); ++slot) {
        const Entry& entry = entries_[slot];
        const int64_t first = std::max<int64_t>(begin - entry.start, 0);
        const int64_t count = std::min(end - entry.start, entry.count) - first;
        if (count <= 0) continue;
        with_float_type(entry.dtype, [&]<class T>(T /*type*/) {
          const auto at = [&](std::byte* data) {
            return data != nullptr ? reinterpret_cast<T*>(data) + first : nullptr;
          };
          update(slot, at(entry.parameter), at(entry.grad),
                 std::array{at(entry.states[0]), at(entry.states[1]), at(entry.states[2])}, count);
        });
      }
    });
    for (const auto& [copy, target] : copies_)
      if (target != nullptr) kernels::copy(copy, *target);
  }

 private:
  struct Entry {
    int64_t start;
    int64_t count;
    DType dtype;
    std::byte* parameter;
    std::byte* grad;
    std::array<std::byte*, 3> states{};
  };

  std::byte* address(const Array& array, const Dims& order, DType dtype, bool is_written) {
    if (!array.defined()) return nullptr;
    const Array usable = dense(array, order, dtype);
    if (usable.data() != array.data()) copies_.emplace_back(usable, is_written ? &array : nullptr);
    return usable.data();
  }

  std::vector<Entry> entries_;
  std::vector<std::pair<Array, const Array*>> copies_;  // and where each goes back to
  int64_t total_ = 0;
};

template <class T>
void sgd(const SgdRule rule, bool first_step, T* parameter, const T* grad, T* momentum, int64_t count) {
  const Vec<T> decay = rule.weight_decay;
  const Vec<T> inertia = rule.momentum;
  const Vec<T> intake = 1 - rule.dampening;
  const Vec<T> rate = -rule.lr;
  for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE {
    const Vec<T> value = load(parameter + i, part);
    Vec<T> step = load(grad + i, part);
    if (rule.weight_decay != 0) step = fma(decay, value, step);
    if (momentum != nullptr) {
      const Vec<T> velocity = first_step ? step : fma(inertia, load(momentum + i, part), intake * step);
      store(velocity, momentum + i, part);
      step = rule.nesterov ? fma(inertia, velocity, step) : velocity;
    }
    store(fma(rate, step, value), parameter + i, part);
  });
}

template <class T>
void adam(const AdamRule rule, int64_t step, T* parameter, const T* grad, const std::array<T*, 3> states,
          int64_t count) {
  T* const mean = states[0];
  T* const square = states[1];
  T* const max_square = states[2];
  // Both bias corrections are folded into the rate and eps.
  const double root_correction = std::sqrt(1 - std::pow(rule.beta2, step));
  const Vec<T> rate = -rule.lr * root_correction / (1 - std::pow(rule.beta1, step));
  const Vec<T> eps = rule.eps * root_correction;
  const Vec<T> shrink = rule.decoupled ? 1 - rule.lr * rule.weight_decay : 1;
  const bool decays_grad = !rule.decoupled && rule.weight_decay != 0;
  const Vec<T> decay = rule.weight_decay;
  const Vec<T> mean_intake = 1 - rule.beta1;
  const Vec<T> square_intake = 1 - rule.beta2;
  const Vec<T> beta2 = rule.beta2;
  for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE {
    const Vec<T> value = load(parameter + i, part);
    const Vec<T> g = decays_grad ? fma(decay, value, load(grad + i, part)) : load(grad + i, part);
    const Vec<T> old_mean = load(mean + i, part);
    const Vec<T> m = fma(mean_intake, g - old_mean, old_mean);
    Vec<T> v = fma(square_intake * g, g, beta2 * load(square + i, part));
    store(m, mean + i, part);
    store(v, square + i, part);
    if (max_square != nullptr) {
      const Vec<T> highest = load(max_square + i, part);
      v = select(highest > v, highest, v);
      store(v, max_square + i, part);
    }
    store(fma(rate, m / (sqrt(v) + eps), value * shrink), parameter + i, part);
  });
}

}  // namespace

void CpuBackend::sgd_step(const SgdRule& rule, std::span<const SgdSlot> slots) {
  Workload workload;
  for (const SgdSlot& slot : slots) workload.add(slot.parameter, slot.grad, {&slot.momentum});
  workload.run([&](size_t slot, auto* parameter, auto* grad, auto states, int64_t count) {
    sgd(rule, slots[slot].first_step, parameter, grad, states[0], count);
  });
}

void CpuBackend::adam_step(const AdamRule& rule, std::span<const AdamSlot> slots) {
  Workload workload;
  for (const AdamSlot& slot : slots)
    workload.add(slot.parameter, slot.grad, {&slot.mean, &slot.square, &slot.max_square});
  workload.run([&](size_t slot, auto* parameter, auto* grad, auto states, int64_t count) {
    adam(rule, slots[slot].step, parameter, grad, states, count);
  });
}

GRADUS_SIMD_END
