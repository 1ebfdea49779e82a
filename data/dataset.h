#pragma once

#include <gradus/autograd/tensor.h>

#include <concepts>
#include <memory>

namespace gradus::data {

/// A part of a published dataset.
enum class Split : uint8_t { Train, Test };

/// One input and what a model should make of it.
struct Example {
  Tensor input;
  Tensor target{};  ///< undefined if the dataset has none
};

/// Some examples, one a row: `for (const auto& [x, y] : loader)`.
struct Batch {
  Tensor inputs;
  Tensor targets;  ///< undefined if the dataset has none
};

/// Numbered examples. A class of your own overrides `size` and `get`, which a loader's workers call
/// from several threads at once. Under a loader, what they draw from the default generator follows
/// the loader's seed.
class Dataset {
 public:
  virtual ~Dataset() = default;

  /// The number of examples.
  virtual int64_t size() const = 0;
  /// One example, for `index` in [0, `size()`).
  virtual Example get(int64_t index) const = 0;
  /// A copy of the examples that an int64 vector lists. By default it stacks what `get` gives.
  virtual Batch batch(const Tensor& indices) const;

 protected:
  Dataset() = default;
  Dataset(const Dataset&) = default;
  Dataset& operator=(const Dataset&) = default;
};

}  // namespace gradus::data

namespace gradus::detail {

/// A subclass whose `get` would be lost in a copy of the class `Base`.
template <class Class, class Base>
concept SlicedAs =
    std::derived_from<Class, Base> && !std::same_as<decltype(&Class::get), decltype(&Base::get)>;

}  // namespace gradus::detail

namespace gradus::data {

/// Examples that are the rows of two tensors, whose memory it shares.
class TensorDataset : public Dataset {
 public:
  /// Both have one row an example. Data without targets leaves them undefined.
  TensorDataset(Tensor input_rows, Tensor target_rows);
  /// This would drop a subclass's `get`. An `AnyDataset` holds any class whole.
  TensorDataset(const detail::SlicedAs<TensorDataset> auto&) = delete;
  TensorDataset& operator=(const detail::SlicedAs<TensorDataset> auto&) = delete;

  int64_t size() const override;
  /// Views of one row of each.
  Example get(int64_t index) const override;
  /// Selects all rows at once, unless a subclass overrides `get` and not this.
  Batch batch(const Tensor& indices) const override;

  Tensor inputs;
  Tensor targets;
};

/// A handle to a dataset of any class, which all of them convert to. Its copies share the dataset.
class AnyDataset final : public Dataset {
 public:
  /// Keeps a copy of `dataset`, or moves it in. Throws if it is a subclass that the copy would slice.
  template <class Given, std::derived_from<Dataset> Class = std::remove_cvref_t<Given>>
  requires(!std::same_as<Class, AnyDataset>) AnyDataset(Given&& dataset)
      : AnyDataset(std::make_shared<Class>(std::forward<Given>(dataset)), dataset) {}
  /// Shares a dataset with its other owners.
  template <std::derived_from<Dataset> Class>
  AnyDataset(std::shared_ptr<Class> dataset) : dataset_(std::move(dataset)) {}
  /// A `TensorDataset`: `DataLoader({inputs, targets})`.
  AnyDataset(Tensor input_rows, Tensor target_rows);

  int64_t size() const override;
  /// Throws if there is no such example.
  Example get(int64_t index) const override;
  Batch batch(const Tensor& indices) const override;

 private:
  AnyDataset(std::shared_ptr<const Dataset> copy, const Dataset& original);

  const Dataset& held() const;

  std::shared_ptr<const Dataset> dataset_;
};

}  // namespace gradus::data
