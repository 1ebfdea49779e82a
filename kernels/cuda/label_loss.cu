// Cross entropy and negative log-likelihood with class labels: a team of threads for each line of scores.
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/index_check.cuh>
#include <gradus/kernels/cuda/softmax.cuh>
#include <gradus/kernels/label_shares.h>

namespace gradus::kernels::cuda {
namespace {

/// The scores and the labels are the first two arrays of the lines.
template <class T>
struct Problem {
  Problem(const Gpu& gpu, const LabelLoss& loss, const Array& scores, const Array& given_labels)
      : target(loss, scores.size(loss.indexing.dim)),
        check(gpu, loss.indexing, scores.size(loss.indexing.dim)),
        takes_logits(loss.takes_logits),
        x(scores),
        labels(given_labels) {
    target.weights = device_data<T>(loss.weight);
  }

  __device__ T score(const Line<4>& line, int64_t i) const { return x.load<T>(line.at(i)[0]); }
  __device__ int64_t label(const Line<4>& line) const { return labels.load<int64_t>(line.start[1]); }

  __device__ Normaliser<T> normaliser(const Line<4>& line) const {
    if (!takes_logits) return {};
    return {line, [&](int64_t i) { return Pack<T, 1>::all(score(line, i)); }};
  }

  /// The sum over the classes of `term(class)` times its smooth share.
  template <class Term>
  __device__ T smoothed(const Line<4>& line, const Term& term) const {
    if (target.smooth == 0) return 0;
    return line.reduce(T{0}, Plus{}, [&](int64_t i) { return target.smooth_share(i) * term(i); });
  }

  Target<T> target;
  IndexCheck check;
  bool takes_logits;
  Elements x;
  Elements labels;
};

template <class T>
__global__ void loss_lines(const __grid_constant__ Lines<4> lines, const Problem<T> problem, Elements terms,
                           Elements weights) {
  lines.for_each([&](const Line<4>& line) {
    const Normaliser<T> normaliser = problem.normaliser(line);
    const auto log_p = [&](int64_t i) { return normaliser.log_probability(problem.score(line, i)); };
    const T smoothed = problem.smoothed(line, log_p);
    if (!line.leads) return;
    const int64_t label = problem.label(line);
    const bool counts = problem.check.accepts(label);
    terms.store(line.start[2], counts ? -problem.target.label_share(label) * log_p(label) - smoothed : 0);
    weights.store(line.start[3], counts ? problem.target.weight(label) : 0);
  });
}

template <class T>
__global__ void gradient_lines(const __grid_constant__ Lines<4> lines, const Problem<T> problem,
                               Elements grad, Elements out) {
  lines.for_each([&](const Line<4>& line) {
    const Normaliser<T> normaliser = problem.normaliser(line);
    const T smooth_total = problem.smoothed(line, [](int64_t) { return T{1}; });
    const int64_t label = problem.label(line);
    const bool counts = problem.check.accepts(label);
    const T label_share = counts ? problem.target.label_share(label) : 0;
    const T gradient = grad.load<T>(line.start[2]);
    for (const int64_t i : line.share()) {
      T slope = -problem.target.smooth_share(i) - (i == label ? label_share : 0);
      if (problem.takes_logits)
        slope += (label_share + smooth_total) * normaliser.probability(problem.score(line, i));
      out.store(line.at(i)[3], counts ? gradient * slope : 0);
    }
  });
}

}  // namespace

void CudaBackend::label_loss(const LabelLoss& loss, const Array& x, const Array& labels, const Array& terms,
                             const Array& weights) {
  const Lines<4> lines(x.shape(), labels.shape(),
                       {x.strides(), labels.strides(), terms.strides(), weights.strides()});
  with_float_type(x.dtype(), [&]<class T>(T) {
    launch(gpu_, loss_lines<T>, lines.grid<T>(), lines, Problem<T>(gpu_, loss, x, labels), terms, weights);
  });
}

void CudaBackend::label_loss_backward(const LabelLoss& loss, const Array& grad, const Array& x,
                                      const Array& labels, const Array& out) {
  const Lines<4> lines(x.shape(), labels.shape(),
                       {x.strides(), labels.strides(), grad.strides(), out.strides()});
  with_float_type(x.dtype(), [&]<class T>(T) {
    launch(gpu_, gradient_lines<T>, lines.grid<T>(), lines, Problem<T>(gpu_, loss, x, labels), grad, out);
  });
}

}  // namespace gradus::kernels::cuda
