// Cross entropy and negative log-likelihood with class labels, one row of scores at a time.
#include <gradus/kernels/cpu/cpu_backend.h>
#include <gradus/kernels/cpu/softmax_row.h>
#include <gradus/kernels/label_shares.h>

GRADUS_SIMD_BEGIN
namespace {

constexpr int64_t kCostOfExp = 4;

/// The arrays of a loss, dense and with the classes innermost.
struct Rows {
  Rows(const LabelLoss& given, const Array& x, const Array& given_labels)
      : loss(given),
        order(with_innermost(x, loss.indexing.dim)),
        dtype(compute_type(x.dtype())),
        classes(x.size(loss.indexing.dim)),
        scores(dense(x, order, dtype)),
        labels(dense(given_labels, order, DType::Int64)) {}

  /// Calls `body(row, label)` for each row. The label is absent if it is the ignored one.
  template <class Body>
  void for_each(const Body& body) const {
    parallel_for(labels.numel(), kCostOfExp * classes, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const int64_t label = labels.data<int64_t>()[row];
        const bool counts = label != loss.indexing.ignored;
        if (counts && (label < 0 || label >= classes)) fail_index(loss.indexing, label, classes);
        body(row, counts ? std::optional(label) : std::nullopt);
      }
    });
  }

  const LabelLoss& loss;
  Dims order;
  DType dtype;
  int64_t classes;
  Array scores;
  Array labels;
};

template <class T, class Part>
HWY_INLINE Vec<T> smooth_shares(const Target<T>& target, int64_t first, Part part) {
  return target.weights != nullptr ? load(target.weights + first, part) * target.smooth
                                   : Vec<T>(target.smooth);
}

template <class T>
T row_loss(const Target<T>& target, bool takes_logits, const T* x, int64_t classes, int64_t label) {
  T top = 0;
  T log_total = 0;
  if (takes_logits) {
    top = row_max(x, classes);
    log_total = std::log(static_cast<T>(sum_of_vectors<T>(
        classes, [&](int64_t i, auto part) GRADUS_INLINE { return exp(load(x + i, part) - top); })));
  }
  const T of_label = target.label_share(label) * (x[label] - top - log_total);
  if (target.smooth == 0) return -of_label;
  return -of_label - static_cast<T>(sum_of_vectors<T>(classes, [&](int64_t i, auto part) GRADUS_INLINE {
    return smooth_shares(target, i, part) * (load(x + i, part) - top - log_total);
  }));
}

template <class T>
void row_gradient(const Target<T>& target, bool takes_logits, const T* x, int64_t classes, int64_t label,
                  T grad, T* out) {
  T scale = 0;  // from an exponential to its probability times all the shares
  if (takes_logits) {
    const double smooth_total =
        target.smooth == 0 ? 0 : sum_of_vectors<T>(classes, [&](int64_t i, auto part) GRADUS_INLINE {
          return smooth_shares(target, i, part);
        });
    scale = static_cast<T>((target.label_share(label) + smooth_total) /
                           store_exponentials(x, row_max(x, classes), out, classes));
  } else {
    std::fill_n(out, classes, 0);
  }
  for_vectors<T>(classes, [&](int64_t i, auto part) GRADUS_INLINE {
    store((load(out + i, part) * scale - smooth_shares(target, i, part)) * grad, out + i, part);
  });
  out[label] -= target.label_share(label) * grad;
}

}  // namespace

void CpuBackend::label_loss(const LabelLoss& loss, const Array& x, const Array& labels, const Array& terms,
                            const Array& weights) {
  const Rows rows(loss, x, labels);
  const DenseOutput row_terms(terms, rows.order, rows.dtype);
  const DenseOutput row_weights(weights, rows.order, rows.dtype);
  with_float_type(rows.dtype, [&]<class T>(T /*type*/) {
    const Target<T> target(loss, rows.classes);
    rows.for_each([&](int64_t row, std::optional<int64_t> label) {
      const T* const scores = rows.scores.data<T>() + row * rows.classes;
      row_terms->data<T>()[row] =
          label ? row_loss(target, loss.takes_logits, scores, rows.classes, *label) : 0;
      row_weights->data<T>()[row] = label ? target.weight(*label) : 0;
    });
  });
  row_terms.commit();
  row_weights.commit();
}

void CpuBackend::label_loss_backward(const LabelLoss& loss, const Array& grad, const Array& x,
                                     const Array& labels, const Array& out) {
  const Rows rows(loss, x, labels);
  const Array grads = dense(grad, rows.order, rows.dtype);
  const DenseOutput result(out, rows.order, rows.dtype);
  with_float_type(rows.dtype, [&]<class T>(T /*type*/) {
    const Target<T> target(loss, rows.classes);
    rows.for_each([&](int64_t row, std::optional<int64_t> label) {
      T* const to = result->data<T>() + row * rows.classes;
      if (!label) return void(std::fill_n(to, rows.classes, 0));
      row_gradient(target, loss.takes_logits, rows.scores.data<T>() + row * rows.classes, rows.classes,
                   *label, grads.data<T>()[row], to);
    });
  });
  result.commit();
}

GRADUS_SIMD_END
