// The Backend of one SIMD target. Each kernel is defined in the file that bears its name.
#pragma once

#include <gradus/core/internal/parallel.h>
#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cpu/simd/simd.h>
#include <gradus/kernels/element.h>
#include <gradus/kernels/fuse/stage.h>

GRADUS_SIMD_BEGIN

using detail::ceil_div;
using detail::compute_type;
using detail::dtype_of;
using detail::parallel_for;
using detail::round_up;

class CpuBackend final : public StagedBackend {
 public:
  detail::Ref<detail::Storage> allocate(size_t bytes) override;

  void copy(const Array& from, const Array& to) override;
  void fill(const Scalar& value, const Array& out) override;
  void random(const Draw& draw, const Array& out) override;
  void map(Formula formula, DType dtype, std::span<const Operand> operands, const Array& out) override;

  void reduce(Reducer reducer, const Array& x, const Array& out) override;
  void arg_reduce(Reducer reducer, const Array& x, int64_t dim, const Array& out) override;
  void softmax(SoftmaxKind kind, const Array& x, int64_t dim, const Array& out) override;
  void softmax_backward(SoftmaxKind kind, const Array& grad, const Array& y, int64_t dim,
                        const Array& out) override;
  void label_loss(const LabelLoss& loss, const Array& x, const Array& labels, const Array& terms,
                  const Array& weights) override;
  void label_loss_backward(const LabelLoss& loss, const Array& grad, const Array& x, const Array& labels,
                           const Array& out) override;

  void gather(const Indexing& indexing, const Array& x, const Array& index, const Array& out) override;
  void scatter_add(const Indexing& indexing, const Array& x, const Array& index, const Array& out) override;

  void argsort(const Array& x, int64_t dim, bool descending, const Array& out) override;
  void search_sorted(const Array& sorted, const Array& values, bool right, const Array& out) override;
  void repeat_positions(const Array& counts, const Array& out) override;
  void scan(const Scan& scan, const Array& x, const Array& links, const Array& out) override;
  void blend(const Blend& blend, const Array& x, const Array& out) override;

  void matmul(const Array& a, const Array& b, const Array& bias, const Array& out) override;
  void convolve(const Convolution& conv, const Array& x, const Array& weight, const Array& bias,
                const Array& out) override;
  void convolve_input_grad(const Convolution& conv, const Array& grad, const Array& weight,
                           const Array& out) override;
  void convolve_weight_grad(const Convolution& conv, const Array& grad, const Array& x,
                            const Array& out) override;

  void pool_extremes(const Pooling& pooling, const Array& x, const Array& out, const Array& winners) override;
  void pool_gather(const Pooling& pooling, const Array& x, const Array& winners, const Array& out) override;
  void pool_scatter(const Pooling& pooling, const Array& grad, const Array& winners,
                    const Array& out) override;

  void channel_moments(const Array& x, double eps, const Array& mean, const Array& variance,
                       const Array& inverse_deviation) override;
  void batch_norm(const Array& x, const ChannelNorm& norm, const Array& out) override;
  void batch_norm_sums(const Array& grad, const Array& x, const ChannelNorm& norm, const Array& weight_grad,
                       const Array& bias_grad) override;
  void batch_norm_input_grad(const Array& grad, const Array& x, const ChannelNorm& norm,
                             const Array& weight_grad, const Array& bias_grad, const Array& out) override;

  void row_norm(const RowNorm& norm, const Array& x, const Array& bias, const Array& out) override;
  void row_norm_backward(const RowNorm& norm, const Array& grad, const Array& x, const Array& x_grad,
                         const Array& parameter_grads) override;
  void group_norm(const GroupNorm& norm, const Array& x, const Array& bias, const Array& out) override;
  void group_norm_backward(const GroupNorm& norm, const Array& grad, const Array& x, const Array& x_grad,
                           const Array& parameter_grads) override;
  void attention(const Attention& attention, const Array& out) override;
  void attention_backward(const Attention& attention, const Array& grad, const Array& out,
                          const AttentionGradients& gradients) override;
  void recur(const Recurrence& recurrence) override;
  void recur_backward(const Recurrence& recurrence, const RecurrenceGradients& gradients) override;

  void update(const UpdateRule& rule, std::span<const UpdateSlot> slots) override;
  void joint_norm(double p, std::span<const Array> arrays, const Array& out) override;

  void fourier(const Fourier& transform) override;
  bool try_tiny_systems(const factorise::System& system, const Array& b, const Array& x) override;

  StageRef copy_stage(const Array& from, const Array& to) override;
  StageRef fill_stage(const Scalar& value, const Array& out) override;
  StageRef map_stage(Formula formula, DType dtype, std::span<const Operand> operands,
                     const Array& out) override;
  StageRef reduce_stage(Reducer reducer, const Array& x, const Array& out) override;
  StageRef matmul_stage(const Array& a, const Array& b, const Array& bias, const Array& out) override;
  StageRef gather_stage(const Indexing& indexing, const Array& x, const Array& index,
                        const Array& out) override;
  StageRef scatter_add_stage(const Indexing& indexing, const Array& x, const Array& index,
                             const Array& out) override;
  StageRef batch_norm_stage(const Array& x, const ChannelNorm& norm, const Array& out) override;
  StageRef batch_norm_sums_stage(const Array& grad, const Array& x, const ChannelNorm& norm,
                                 const Array& weight_grad, const Array& bias_grad) override;
};

/// Uninitialised working memory, from the allocator's cache.
template <class T>
class Scratch {
 public:
  explicit Scratch(int64_t count) : storage_(detail::host_storage(static_cast<size_t>(count) * sizeof(T))) {}
  /// The memory of a whole array.
  explicit Scratch(const Array& array) : storage_(detail::Ref<detail::Storage>::share(array.storage())) {}

  T* data() const { return reinterpret_cast<T*>(storage_->data()); }
  T& operator[](int64_t index) const { return data()[index]; }

 private:
  detail::Ref<detail::Storage> storage_;
};

/// Calls `body(first, count)` on ranges of the first dimension of a kernel's input and output. If they are to
/// be `staged` through copies, and there are enough for all threads, each range fits the cache.
void for_slabs(const Array& x, const Array& out, bool staged, const auto& body) {
  constexpr int64_t kSlabElements = 1 << 15;
  const int64_t count = out.size(0);
  const int64_t elements = std::max(x.numel(), out.numel()) / count;
  const int64_t slab = ceil_div(kSlabElements, elements);
  if (!staged || count / slab < 2 * detail::available_threads()) return body(0, count);
  parallel_for(ceil_div(count, slab), slab * elements, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) body(i * slab, std::min(slab, count - i * slab));
  });
}

/// The memory order of `x`, changed so that `dim` is innermost.
inline Dims with_innermost(const Array& x, int64_t dim) {
  Dims order = x.memory_order();
  order.erase(std::ranges::find(order, dim) - order.begin());
  order.push_back(dim);
  return order;
}

GRADUS_SIMD_END
