#include <gradus/kernels/arrays.h>

#include <cmath>

#include "kernels/trial.h"

namespace gradus::testing {
namespace {

/// The mean over each channel of `value(index)`.
Grid channel_means(const Shape& shape, detail::FunctionRef<double(const Index&)> value) {
  const auto count = static_cast<double>(with(shape, 1, 1).numel());
  std::vector<long double> sums(static_cast<size_t>(shape[1]));
  for_each_index(shape, [&](const Index& at) { sums[at[1]] += value(at); });
  return tabulate({shape[1]}, [&](const Index& at) { return static_cast<double>(sums[at[0]] / count); });
}

void check_moments(Trial& trial, const Shape& shape) {
  const DType dtype = trial.float_dtype();
  const double centre = trial.pick({0, 3, 1000});
  const Input x = trial.input(trial.reals(shape, centre - 2, centre + 2), dtype);
  const Grid mean = channel_means(shape, [&](const Index& at) { return x[at]; });
  const Grid variance =
      channel_means(shape, [&](const Index& at) { return std::pow(x[at] - mean.values[at[1]], 2); });
  // An error of E[x^2] - E[x]^2 would go with the square of the centre.
  const DType computed = detail::compute_type(dtype);
  constexpr double kEps = 0.25;
  const Grid inverse_deviation =
      tabulate({shape[1]}, [&](const Index& at) { return 1 / std::sqrt(variance.values[at[0]] + kEps); });
  const Slack of_spread{16 + 2 * centre, 32};
  trial.expect(
      {{mean, computed, {8, 8}}, {variance, computed, of_spread}, {inverse_deviation, computed, of_spread}},
      [&](Backend& backend, const Outputs& out) {
        const Array wide = kernels::empty_like(out[1], DType::Float64);
        backend.channel_moments(x.array, kEps, out[0], wide, out[2]);
        backend.copy(wide, out[1]);
      });
}

void check_normalisation(Trial& trial, const Shape& shape) {
  const DType dtype = trial.float_dtype();
  const DType computed = detail::compute_type(dtype);
  const Shape channels{shape[1]};
  const double centre = trial.pick({0, 0, 1000});
  const Input x = trial.input(trial.reals(shape, centre - 2, centre + 2), dtype);
  const Input mean = trial.input(trial.reals(channels, centre - 1, centre + 1), computed);
  const Input inverse_deviation = trial.input(trial.reals(channels, 0.5, 1.5), computed);
  const Input weight = trial.chance(0.7) ? trial.input(channels, computed) : Input{Grid(channels, 1), {}};
  const Input bias = trial.chance(0.7) ? trial.input(channels, computed) : Input{Grid(channels, 0), {}};
  const bool batch_statistics = trial.chance(0.7);

  const Grid normal = tabulate(
      shape, [&](const Index& at) { return (x[at] - mean.values[at[1]]) * inverse_deviation.values[at[1]]; });
  const Grid output = tabulate(
      shape, [&](const Index& at) { return normal[at] * weight.values[at[1]] + bias.values[at[1]]; });
  const Input grad = trial.input(shape, dtype);
  Grid bias_grad = channel_means(shape, [&](const Index& at) { return grad[at]; });
  Grid weight_grad = channel_means(shape, [&](const Index& at) { return grad[at] * normal[at]; });
  const Grid x_grad = tabulate(shape, [&](const Index& at) {
    const int64_t c = at[1];
    const double through_statistics =
        batch_statistics ? bias_grad.values[c] + normal[at] * weight_grad.values[c] : 0;
    return (grad[at] - through_statistics) * weight.values[c] * inverse_deviation.values[c];
  });
  const auto count = static_cast<double>(with(shape, 1, 1).numel());
  for (Grid* means : {&bias_grad, &weight_grad})
    for (double& value : means->values) value *= count;

  const kernels::ChannelNorm norm{mean.array, inverse_deviation.array, weight.array, bias.array};
  const bool wants_x_grad = trial.chance(0.8);
  const Slack of_sums{64 * std::sqrt(count), 32};
  std::vector<Output> outputs{
      {output, dtype, {16, 8}}, {weight_grad, computed, of_sums}, {bias_grad, computed, of_sums}};
  if (wants_x_grad) outputs.push_back({x_grad, dtype, {128, 16}});
  trial.expect(outputs, [&](Backend& backend, const Outputs& out) {
    backend.batch_norm(x.array, norm, out[0]);
    backend.batch_norm_sums(grad.array, x.array, norm, out[1], out[2]);
    if (wants_x_grad)
      backend.batch_norm_input_grad(grad.array, x.array, norm, batch_statistics ? out[1] : Array{},
                                    batch_statistics ? out[2] : Array{}, out[3]);
  });
}

Shape batch_shape(Trial& trial) {
  Shape shape{trial.size(9), trial.size_or_zero(70)};
  for (int64_t extra = trial.between(0, 3); extra > 0; --extra) shape.push_back(trial.size(5));
  return shape;
}

}  // namespace

TEST_CASE("the moments of channels") {
  for_each_trial(150, [](Trial& trial) { check_moments(trial, batch_shape(trial)); });
}

TEST_CASE("batch norm and its gradients") {
  for_each_trial(150, [](Trial& trial) { check_normalisation(trial, batch_shape(trial)); });
}

TEST_CASE("batch norm that threads share out" * doctest::test_suite("large")) {
  for (const Shape& shape : {Shape{5, 35, 19, 21}, Shape{25001, 3}, Shape{2, 1, 190, 191}, Shape{60, 1100}})
    for_each_trial(2, [&](Trial& trial) {
      check_moments(trial, shape);
      check_normalisation(trial, shape);
    });
}

}  // namespace gradus::testing
