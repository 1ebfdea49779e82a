#include <gradus/kernels/cpu/simd/targets.h>
#include <gradus/kernels/fourier.h>

#include <algorithm>
#include <complex>
#include <numbers>

#include "kernels/trial.h"
#include "support/settings.h"

namespace gradus::testing {
namespace {

void check_fourier(Trial& trial, const Shape& others, int64_t dim, int64_t length, int64_t most_given) {
  const DType dtype = trial.pick({DType::Float32, DType::Float64});
  const int64_t given = std::min(most_given, trial.pick({length, length / 2 + 1, trial.size(length)}));
  const int64_t wanted = trial.pick({length, length / 2 + 1, trial.size(length)});
  const Input real = trial.input(with(others, dim, given), dtype);
  const Input imag = trial.chance(0.5) ? trial.input(real.shape, dtype) : Input{Grid(real.shape), {}};
  const int sign = trial.pick({-1, 1});
  const double scale = trial.pick({1.0, 0.3});
  const bool doubles_input = trial.chance(0.3);
  const bool doubles_output = !doubles_input && trial.chance(0.3);
  const auto weight = [&](bool is_doubled, int64_t k) {
    return is_doubled && k > 0 && 2 * k < length ? 2.0 : 1.0;
  };

  std::vector<std::complex<double>> roots;
  for (int64_t j = 0; j < length; ++j)
    roots.emplace_back(std::polar(1.0L, 2 * sign * std::numbers::pi_v<long double> * j / length));
  Grid real_out(with(others, dim, wanted));
  Grid imag_out = real_out;
  for_each_index(real_out.shape, [&](const Index& at) {
    std::complex<double> sum = 0;
    for (int64_t j = 0; j < given; ++j)
      sum += std::complex(real[with(at, dim, j)], imag[with(at, dim, j)]) * weight(doubles_input, j) *
             roots[static_cast<size_t>(j * at[dim] % length)];
    sum *= weight(doubles_output, at[dim]);
    real_out[at] = sum.real() * scale;
    imag_out[at] = sum.imag() * scale;
  });
  const Slack slack{.absolute = 24 * std::sqrt(static_cast<double>(given)), .relative = 16};
  std::vector<Output> outputs{{real_out, dtype, slack}};
  if (trial.chance(0.6)) outputs.push_back({imag_out, dtype, slack});
  trial.expect(outputs, [&](Backend& /*backend*/, const Outputs& out) {
    kernels::cpu::current_backend().fourier({dim,
                                             length,
                                             sign,
                                             scale,
                                             {real.array, imag.array, doubles_input},
                                             {out[0], out.size() > 1 ? out[1] : Array{}, doubles_output}});
  });
}

}  // namespace

TEST_CASE("Fourier transforms of every short length") {
  if (!device().is_cpu()) return;  // they run on the host
  int64_t length = 0;
  for_each_trial(150, [&](Trial& trial) {
    const Shape others = trial.pick<Shape>({{1}, {3, 1}, {1, 17}, {2, 1, 3}});
    ++length;
    check_fourier(trial, others, std::ranges::find(others, 1) - others.begin(), length, length);
  });
}

TEST_CASE("Fourier transforms that are long, or that threads share out" * doctest::test_suite("large")) {
  if (!device().is_cpu()) return;
  for_each_trial(12, [](Trial& trial) {
    check_fourier(trial, {trial.size(2), 1}, 1, trial.pick({4099, 4608, 5000, 2 * 3 * 7 * 11 * 13, 67 * 71}),
                  9);
    check_fourier(trial, {1, 150}, 0, trial.pick({256, 360}), 3);
  });
}

}  // namespace gradus::testing
