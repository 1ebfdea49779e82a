#include <gradus/core/internal/check.h>
#include <gradus/data/dataset.h>
#include <gradus/data/internal/overrides.h>
#include <gradus/ops/indexing/gather.h>
#include <gradus/ops/shape/join.h>

#include <typeinfo>

namespace gradus::data {
namespace {

std::string describe(const Tensor& x) { return x.defined() ? to_string(x.shape()) : "none"; }

Tensor stack_part(const char* part, const std::vector<Tensor>& rows, const std::vector<int64_t>& indices) {
  const Tensor& first = rows.front();
  for (size_t i = 1; i < rows.size(); ++i)
    GRADUS_CHECK(
        rows[i].defined() == first.defined() && (!first.defined() || rows[i].shape() == first.shape()),
        "Dataset: the {} of examples {} and {} are {} and {}, but a batch needs one shape; resize or "
        "pad them",
        part, indices.front(), indices[i], describe(first), describe(rows[i]));
  return first.defined() ? stack(rows) : first;
}

}  // namespace

Batch Dataset::batch(const Tensor& indices) const {
  const auto listed = indices.to_vector<int64_t>();
  GRADUS_CHECK(!listed.empty(), "Dataset: a batch needs at least one example");
  std::vector<Tensor> inputs;
  std::vector<Tensor> targets;
  for (const int64_t index : listed) {
    Example example = get(index);
    GRADUS_CHECK(example.input.defined(), "Dataset: the input of example {} is undefined", index);
    inputs.push_back(std::move(example.input));
    targets.push_back(std::move(example.target));
  }
  return {stack_part("inputs", inputs, listed), stack_part("targets", targets, listed)};
}

TensorDataset::TensorDataset(Tensor input_rows, Tensor target_rows)
    : inputs(std::move(input_rows)), targets(std::move(target_rows)) {
  TensorDataset::size();  // checks the shapes
}

int64_t TensorDataset::size() const {
  const Shape& shape = detail::array_of(inputs, "TensorDataset").shape();
  GRADUS_CHECK(!shape.empty(), "TensorDataset: the inputs have the shape [], and so no rows");
  GRADUS_CHECK(!targets.defined() || (targets.dim() > 0 && targets.size(0) == shape[0]),
               "TensorDataset: the inputs {} and the targets {} differ in their number of rows", shape,
               targets.shape());
  return shape[0];
}

Example TensorDataset::get(int64_t index) const {
  return {inputs[index], targets.defined() ? targets[index] : targets};
}

Batch TensorDataset::batch(const Tensor& indices) const {
  if (detail::overrides_only_get(*this)) return Dataset::batch(indices);
  const auto rows_of = [&](const Tensor& x) {
    return x.defined() ? index_select(x, 0, indices.to(x.device())) : x;
  };
  return {rows_of(inputs), rows_of(targets)};
}

AnyDataset::AnyDataset(Tensor input_rows, Tensor target_rows)
    : AnyDataset(TensorDataset(std::move(input_rows), std::move(target_rows))) {}

AnyDataset::AnyDataset(std::shared_ptr<const Dataset> copy, const Dataset& original)
    : dataset_(std::move(copy)) {
  const Dataset& kept = *dataset_;
  const auto is_kept = [&](auto function) { return detail::share_code(function, original, kept); };
  GRADUS_CHECK(
      typeid(original) == typeid(kept) ||
          (is_kept(&Dataset::size) && is_kept(&Dataset::get) && is_kept(&Dataset::batch)),
      "Dataset: it was passed as a reference to its base class, and a copy of that would lose what it "
      "overrides; pass it as its own class, as an AnyDataset or in a std::shared_ptr");
}

const Dataset& AnyDataset::held() const {
  GRADUS_CHECK(dataset_, "AnyDataset: it holds no dataset");
  return *dataset_;
}

int64_t AnyDataset::size() const {
  const int64_t count = held().size();
  GRADUS_CHECK(count >= 0, "Dataset: its size {} is negative", count);
  return count;
}

Example AnyDataset::get(int64_t index) const {
  GRADUS_CHECK(index >= 0 && index < size(), "Dataset: the index {} is outside its {} examples", index,
               size());
  return held().get(index);
}

Batch AnyDataset::batch(const Tensor& indices) const { return held().batch(indices); }

}  // namespace gradus::data
