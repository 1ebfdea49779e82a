// Parts of a dataset.
#pragma once

#include <gradus/data/dataset.h>

namespace gradus::data {

/// Some of a dataset's examples, which are not copied.
class Subset : public Dataset {
 public:
  /// `indices` is an integer vector. It may list an example several times.
  Subset(AnyDataset dataset, const Tensor& indices);
  /// This would drop a subclass's `get`. An `AnyDataset` holds any class whole.
  Subset(const detail::SlicedAs<Subset> auto&) = delete;
  Subset& operator=(const detail::SlicedAs<Subset> auto&) = delete;

  int64_t size() const override { return indices_.numel(); }
  Example get(int64_t index) const override;
  Batch batch(const Tensor& indices) const override;

  /// Each example's number in the whole dataset, as int64 on the CPU.
  Tensor indices() const { return indices_.clone(); }

 private:
  AnyDataset dataset_;
  Tensor indices_;
};

/// Options of `random_split`.
struct RandomSplitOptions {
  std::optional<uint64_t> seed{};  ///< by default it draws from `default_generator()`
};

/// Deals the examples out at random. `lengths` are counts that add up to the size, as in `{800, 200}`, or
/// fractions that add up to 1, as in `{0.8, 0.2}`.
std::vector<Subset> random_split(const AnyDataset& dataset, const std::vector<Scalar>& lengths,
                                 const RandomSplitOptions& options = {});

}  // namespace gradus::data
