#include <gradus/ops/ops.h>
#include <gradus/train/internal/loss_terms.h>

#include <algorithm>

namespace gradus::detail {
namespace {

constexpr size_t kMostSteps = 256;

bool is_among(std::string_view op, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, op) != names.end();
}

bool are_two_tensors(const std::vector<Tensor>& inputs) {
  return inputs.size() == 2 && inputs[0].defined() && inputs[1].defined();
}

// So that views and detached handles count as the same value.
const std::byte* address_of(const Tensor& x) { return array_of(x).data<std::byte>(); }

uint64_t version_of(const Tensor& x) { return array_of(x).storage().version(); }

}  // namespace

const LossWatcher::Step* LossWatcher::step_behind(const Tensor& value) const {
  if (!value.defined() || value.numel() != 1) return nullptr;
  for (const Step& step : steps_)
    if (address_of(step.output) == address_of(value)) return &step;
  return nullptr;
}

// A quotient of two tensors is a mean too, whose weight is the divisor times this count.
std::optional<int64_t> LossWatcher::count_of(std::string_view op, const std::vector<Tensor>& inputs) const {
  if (has_merged_examples_) return std::nullopt;
  const bool follows = step_behind(inputs[0]) != nullptr;
  if (is_among(op, {"mean", "mse_loss"}) && !follows) return inputs[0].numel();
  if (op != "div" || !are_two_tensors(inputs)) return std::nullopt;
  for (const auto& [mean, count] : means_)
    if (&array_of(mean).storage() == &array_of(inputs[1]).storage()) return count;
  return follows ? std::nullopt : std::optional<int64_t>(1);
}

void LossWatcher::op_ran(const char* name, OpInputs inputs, const Tensor& output) {
  if (!is_watching_ || inputs.empty() || steps_.size() + means_.size() >= kMostSteps) return;
  const std::string_view op = name;
  const Tensor& first = *inputs[0].tensor;
  if (op == "to" && address_of(first) == address_of(outputs_)) outputs_ = output;
  saw_probabilities_ |= op == "binary_cross_entropy" && address_of(first) == address_of(outputs_);
  if (op == "mean" && output.numel() > 0) means_.emplace_back(output, first.numel() / output.numel());
  // After `mean(x, 0)`, the number of elements no longer tells how much of the batch a mean is over.
  const auto has_rows = [&](const Tensor& x) { return x.dim() > 0 && x.size(0) == rows_; };
  if (op == "mean" ? output.dim() > 0 : op == "sum" && output.numel() > 1)
    has_merged_examples_ |= has_rows(first) && !has_rows(output);
  if (output.numel() != 1 || step_behind(output) != nullptr) return;

  std::vector<Tensor> given;
  for (const OpInput& input : inputs) given.push_back(*input.tensor);
  const std::optional<int64_t> count = output.dim() == 0 ? count_of(op, given) : std::nullopt;
  if (count || std::ranges::any_of(given, [&](const Tensor& x) { return step_behind(x) != nullptr; }))
    steps_.push_back({op, std::move(given), output, version_of(output), count});
}

std::vector<LossTerm> LossWatcher::known_terms(const Tensor& value) const {
  const Step* step = step_behind(value);
  return step != nullptr && step->version == version_of(value) ? step->terms : std::vector<LossTerm>{};
}

std::vector<LossTerm> LossWatcher::terms_after(const Step& step) const {
  const auto number = [&](const Tensor& x) {
    return x.to(DType::Float64).to(step.output.device()).reshape({});
  };
  const Tensor output = number(step.output);
  const std::vector<Tensor>& inputs = step.inputs;
  if (step.count) return {{output, (step.op == "div" ? number(inputs[1]) : ones_like(output)) * *step.count}};

  if (is_among(step.op, {"add", "sub"}) && are_two_tensors(inputs)) {
    std::vector<LossTerm> terms;
    for (const size_t side : {0U, 1U}) {
      std::vector<LossTerm> own = known_terms(inputs[side]);
      if (own.empty()) own.push_back({number(inputs[side])});
      for (const LossTerm& term : own)
        terms.push_back({step.op == "sub" && side == 1 ? -term.value : term.value, term.weight});
    }
    if (terms.size() > kMostTerms) terms.clear();
    return terms;
  }

  std::vector<Tensor> followed;
  for (const Tensor& input : inputs)
    if (step_behind(input) != nullptr) followed.push_back(input);
  if (followed.size() > 1) return {};
  std::vector<LossTerm> terms = known_terms(followed[0]);
  if (terms.size() == 1) return {{output, terms[0].weight, step.op == "sqrt"}};
  if (!is_among(step.op, {"mul", "div", "neg", "to"})) return {};
  const Tensor input = number(followed[0]);
  for (LossTerm& term : terms) term.value = term.value * output / where(input == 0, 1, input);
  return terms;
}

std::vector<LossTerm> LossWatcher::terms_of(const Tensor& loss) {
  is_watching_ = false;
  const NoGrad no_grad;
  for (Step& step : steps_) step.terms = terms_after(step);
  std::vector<LossTerm> terms = known_terms(loss);
  if (terms.empty()) terms.push_back({loss.detach().to(DType::Float64).reshape({})});
  return terms;
}

}  // namespace gradus::detail
