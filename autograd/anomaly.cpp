#include <gradus/autograd/anomaly.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/arrays.h>

#include <cmath>

namespace gradus {
namespace {

using detail::Array;
using detail::array_of;

// NaN wins both, so the extremes tell of any element that is not finite.
double extreme(kernels::Reducer reducer, const Tensor& x) {
  if (!x.defined() || !is_floating_point(x.dtype()) || x.numel() == 0) return 0;
  const Array out = kernels::empty(detail::repeated(x.dim(), 1), x.dtype(), x.device());
  kernels::backend(out).reduce(reducer, array_of(x), out);
  return detail::wrap(out).item<double>();
}

bool has_nan(const Tensor& x) { return std::isnan(extreme(kernels::Reducer::Max, x)); }

// What the user will want to know next.
std::string describe(OpInputs inputs) {
  std::string text;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Tensor& x = *inputs[i].tensor;
    if (!x.defined() || !is_floating_point(x.dtype()) || x.numel() == 0) continue;
    if (has_nan(x)) return fmt::format("; input {} {} held NaN already", i, x.shape());
    text += fmt::format("; input {} {} runs from {:g} to {:g}", i, x.shape(),
                        extreme(kernels::Reducer::Min, x), extreme(kernels::Reducer::Max, x));
  }
  return text;
}

}  // namespace

void DetectAnomaly::op_ran(const char* op, OpInputs inputs, const Tensor& output) {
  if (in_closure_) return;             // which may make a NaN and then mask it, so only its results count
  for (const OpInput& input : inputs)  // a view makes nothing, and may be of memory that is not yet set
    if (input.tensor->defined() && &array_of(*input.tensor).storage() == &array_of(output).storage()) return;
  GRADUS_CHECK(!has_nan(output), "{}: the result {} has NaN{}", op, output.shape(), describe(inputs));
}

void DetectAnomaly::run_backward(const detail::Node& node, std::span<const detail::Route> routes,
                                 detail::FunctionRef<void()> closure) {
  struct Restore {
    bool& flag;
    bool value;
    ~Restore() { flag = value; }
  } const restore{in_closure_, std::exchange(in_closure_, true)};
  closure();
  for (size_t i = 0; i < routes.size(); ++i) {
    const detail::Route& route = routes[i];
    GRADUS_CHECK(route.sum == nullptr || route.is_unchanged ||
                     !has_nan(route.news.defined() ? route.news : *route.sum),
                 "{}backward of {}: the gradient of input {} {} has NaN",
                 node.place ? fmt::format("in {}: ", node.place->text) : "", node.name, i,
                 route.sum->shape());
  }
}

}  // namespace gradus
