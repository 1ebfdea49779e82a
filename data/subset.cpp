#include <gradus/core/internal/check.h>
#include <gradus/data/internal/overrides.h>
#include <gradus/data/subset.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/indexing/gather.h>
#include <gradus/ops/random/random.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace gradus::data {
namespace {

std::vector<int64_t> counts_of(const std::vector<Scalar>& lengths, int64_t size) {
  const bool are_fractions = std::ranges::count(lengths, DType::Float64, &Scalar::dtype) > 0;
  double total = 0;
  for (const Scalar& length : lengths) {
    GRADUS_CHECK(length.to<double>() >= 0, "random_split: the length {} must be 0 or more", length);
    total += length.to<double>();
  }
  const double whole = are_fractions ? 1 : static_cast<double>(size);
  GRADUS_CHECK(std::abs(total - whole) < 1e-6, "random_split: the {} add up to {}, not {}",
               are_fractions ? "fractions" : "counts", total, whole);

  std::vector<int64_t> counts;
  int64_t left = size;
  for (const Scalar& length : lengths) {
    const double count = length.to<double>() * (are_fractions ? static_cast<double>(size) : 1);
    counts.push_back(std::min(left, static_cast<int64_t>(count)));
    left -= counts.back();
  }
  // As in PyTorch, the parts take turns at what rounding down has left.
  for (size_t part = 0; left > 0; --left, ++part) ++counts[part % counts.size()];
  return counts;
}

}  // namespace

Subset::Subset(AnyDataset dataset, const Tensor& indices) : dataset_(std::move(dataset)) {
  const DType dtype = detail::array_of(indices, "Subset").dtype();
  GRADUS_CHECK(indices.dim() == 1 && (dtype == DType::Int64 || dtype == DType::Int32),
               "Subset: the indices are {} {}, not a vector of int64 or int32", dtype, indices.shape());
  indices_ = empty(indices.shape(), {.dtype = DType::Int64}).copy_(indices);
  const int64_t examples = dataset_.size();
  for (const int64_t index : std::span(indices_.data_ptr<int64_t>(), static_cast<size_t>(indices_.numel())))
    GRADUS_CHECK(index >= 0 && index < examples, "Subset: the index {} is outside the {} examples", index,
                 examples);
}

Example Subset::get(int64_t index) const { return dataset_.get(indices_[index].item<int64_t>()); }

Batch Subset::batch(const Tensor& indices) const {
  if (detail::overrides_only_get(*this)) return Dataset::batch(indices);
  return dataset_.batch(index_select(indices_, 0, indices.to(Device::cpu())));
}

std::vector<Subset> random_split(const AnyDataset& dataset, const std::vector<Scalar>& lengths,
                                 const RandomSplitOptions& options) {
  const std::vector<int64_t> counts = counts_of(lengths, dataset.size());
  Generator seeded(options.seed.value_or(0));
  const Tensor order = randperm(dataset.size(), {.generator = options.seed ? &seeded : nullptr});
  std::vector<Subset> parts;
  int64_t start = 0;
  for (const int64_t count : counts) {
    parts.emplace_back(dataset, order.slice(0, start, start + count));
    start += count;
  }
  return parts;
}

}  // namespace gradus::data
