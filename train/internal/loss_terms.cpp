#include <gradus/kernels/arrays.h>
#include <gradus/ops/ops.h>
#include <gradus/train/internal/loss_terms.h>

#include <algorithm>

namespace gradus::detail {
namespace {

constexpr size_t kMostSteps = 256;

bool is_among(std::string_view op, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, op) != names.end();
}

// Writes are named as `copy_` and `+=` are. Their inputs are the target and what is put there.
bool is_assignment(std::string_view op) {
  return (op.ends_with('_') || op.ends_with('=')) && !op.ends_with("add_");
}

Tensor copy_of_element(const Tensor& x) {
  if (!x.defined() || x.numel() != 1) return {};
  return wrap(kernels::copied(array_of(x), kernels::empty_like(array_of(x))));
}

}  // namespace

LossWatcher::Seen::Seen(const Tensor& x) : values_(array_of(x)), version_(values_.storage().version()) {}

bool LossWatcher::Seen::is_memory_of(const Tensor& x) const {
  return &array_of(x).storage() == &values_.storage() && values_.storage().version() == version_;
}

bool LossWatcher::Seen::is(const Tensor& x) const {
  return is_memory_of(x) && array_of(x).starts_with(values_);
}

const LossWatcher::Step* LossWatcher::step_behind(const Tensor& value) const {
  if (!value.defined() || value.numel() != 1) return nullptr;
  for (const auto& [result, step] : results_)
    if (result.is(value)) return step;
  return nullptr;
}

// A quotient of two tensors is a mean too, whose weight is the divisor times this count.
std::optional<int64_t> LossWatcher::count_of(std::string_view op, OpInputs inputs) const {
  if (has_merged_examples_) return std::nullopt;
  const Tensor& first = *inputs[0].tensor;
  const bool follows = step_behind(first) != nullptr;
  if (is_among(op, {"mean", "mse_loss"}) && !follows) return first.numel();
  if (op != "div" || inputs.size() != 2 || !first.defined() || !inputs[1].tensor->defined())
    return std::nullopt;
  for (const auto& [mean, count] : means_)
    if (mean.is_memory_of(*inputs[1].tensor)) return count;
  return follows ? std::nullopt : std::optional<int64_t>(1);
}

bool LossWatcher::needs_old_values(const Tensor& target) const {
  return is_watching_ && target.numel() == 1 && is_floating_point(target.dtype());
}

void LossWatcher::op_ran(const char* name, OpInputs inputs, const Tensor& output) {
  if (!is_watching_ || inputs.empty()) return;
  const std::string_view op = name;
  if (is_assignment(op) && inputs.size() > 1 && output.numel() == 1) {
    const Step* source = step_behind(*inputs[1].tensor);
    if (source != nullptr && results_.size() < 2 * kMostSteps) results_.emplace_back(output, source);
    return;
  }
  if (steps_.size() + means_.size() >= kMostSteps) return;
  const Tensor& first = *inputs[0].tensor;
  if (op == "to" && outputs_.is(first)) outputs_ = Seen(output);
  saw_probabilities_ |= op == "binary_cross_entropy" && outputs_.is(first);
  if (op == "mean" && output.numel() > 0) means_.emplace_back(output, first.numel() / output.numel());
  // After `mean(x, 0)`, the number of elements no longer tells how much of the batch a mean is over.
  const auto has_rows = [&](const Tensor& x) { return x.dim() > 0 && x.size(0) == rows_; };
  if (op == "mean" ? output.dim() > 0 : op == "sum" && output.numel() > 1)
    has_merged_examples_ |= has_rows(first) && !has_rows(output);
  if (output.numel() != 1 || step_behind(output) != nullptr) return;

  const std::optional<int64_t> count = output.dim() == 0 ? count_of(op, inputs) : std::nullopt;
  if (!count &&
      std::ranges::none_of(inputs, [&](const OpInput& x) { return step_behind(*x.tensor) != nullptr; }))
    return;
  std::vector<Operand> operands;
  for (const OpInput& input : inputs) {
    const Step* step = step_behind(*input.tensor);
    operands.push_back({step != nullptr ? step->output : copy_of_element(*input.tensor), step});
  }
  steps_.push_back({op, std::move(operands), copy_of_element(output), count});
  results_.emplace_back(output, &steps_.back());
}

std::vector<LossTerm> LossWatcher::terms_after(const Step& step) {
  const auto number = [&](const Tensor& x) {
    return x.to(DType::Float64).to(step.output.device()).reshape({});
  };
  const Tensor output = number(step.output);
  const std::vector<Operand>& inputs = step.inputs;
  if (step.count)
    return {{output, (step.op == "div" ? number(inputs[1].value) : ones_like(output)) * *step.count}};

  if (is_among(step.op, {"add", "sub"}) && inputs.size() == 2 && inputs[0].value.defined() &&
      inputs[1].value.defined()) {
    std::vector<LossTerm> terms;
    for (const size_t side : {0U, 1U}) {
      std::vector<LossTerm> own;
      if (inputs[side].step != nullptr) own = inputs[side].step->terms;
      if (own.empty()) own.push_back({number(inputs[side].value)});
      for (const LossTerm& term : own)
        terms.push_back({step.op == "sub" && side == 1 ? -term.value : term.value, term.weight});
    }
    if (terms.size() > kMostTerms) terms.clear();
    return terms;
  }

  std::vector<const Step*> followed;
  for (const Operand& input : inputs)
    if (input.step != nullptr) followed.push_back(input.step);
  if (followed.size() > 1) return {};
  std::vector<LossTerm> terms = followed[0]->terms;
  if (terms.size() == 1) return {{output, terms[0].weight, step.op == "sqrt"}};
  if (!is_among(step.op, {"mul", "div", "neg", "to", "clone"})) return {};
  const Tensor input = number(followed[0]->output);
  for (LossTerm& term : terms) term.value = term.value * output / where(input == 0, 1, input);
  return terms;
}

std::vector<LossTerm> LossWatcher::terms_of(const Tensor& loss) {
  is_watching_ = false;
  const NoGrad no_grad;
  for (Step& step : steps_) step.terms = terms_after(step);
  const Step* last = step_behind(loss);
  if (last != nullptr && !last->terms.empty()) return last->terms;
  return {LossTerm{loss.detach().to(DType::Float64).reshape({})}};
}

}  // namespace gradus::detail
