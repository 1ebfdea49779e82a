// What a subclass of a built-in dataset overrides is served on every route.
#include <gradus/gradus.h>

#include <algorithm>

#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

template <class Base>
struct Negated : Base {
  using Base::Base;

  data::Example get(int64_t index) const override {
    const data::Example example = Base::get(index);
    return {-example.input, example.target};
  }
};

struct NegatedAtOnce : Negated<data::TensorDataset> {
  using Negated::Negated;

  data::Batch batch(const Tensor& indices) const override {
    const data::Batch rows = TensorDataset::batch(indices);
    return {-rows.inputs, rows.targets};
  }
};

struct Named {
  virtual ~Named() = default;
};

struct WithTwoBases : Named, Negated<data::TensorDataset> {
  using Negated::Negated;
};

Tensor values() { return tensor({{1.0}, {2.0}, {3.0}}); }

Tensor served(const data::AnyDataset& dataset, int64_t workers = 0) {
  return data::DataLoader(dataset, {.batch_size = 3, .num_workers = workers}).begin()->inputs.flatten();
}

void check_every_route(const auto& dataset) {
  const auto shared = std::make_shared<std::remove_cvref_t<decltype(dataset)>>(dataset);
  const std::vector<data::AnyDataset> routes{dataset, std::shared_ptr<data::Dataset>(shared),
                                             data::Subset(dataset, arange(3)),
                                             data::transformed(dataset, [](const Tensor& x) { return x; })};
  for (const data::AnyDataset& route : routes)
    for (const int64_t workers : {0, 2}) CHECK(holds(served(route, workers), {-1, -2, -3}));
  CHECK(holds(dataset.batch(arange(3)).inputs.flatten(), {-1, -2, -3}));
  CHECK(holds(sum(served(data::random_split(dataset, {3, 0})[0])), -6));
}

}  // namespace

TEST_CASE("a subclass's get is served on every route, and applied once") {
  const TemporaryFolder folder;
  write_file(folder / "table.csv", "x,y\n1,a\n2,b\n3,a\n");
  check_every_route(Negated<data::TensorDataset>(values(), {}));
  check_every_route(Negated<data::CsvDataset>(folder / "table.csv", {.label = "y"}));
  check_every_route(Negated<data::Subset>({values(), {}}, arange(3)));
  check_every_route(NegatedAtOnce(values(), {}));
  check_every_route(WithTwoBases(values(), {}));
}

static_assert(!std::is_constructible_v<data::TensorDataset, Negated<data::TensorDataset>>);
static_assert(!std::is_assignable_v<data::Subset&, Negated<data::Subset>>);
static_assert(std::is_constructible_v<data::TensorDataset, data::CsvDataset>);

TEST_CASE("a dataset is never sliced") {
  const Negated<data::TensorDataset> negated(values(), {});
  CHECK_ERROR(served(static_cast<const data::TensorDataset&>(negated)), "pass it as its own class");
}

TEST_CASE("a subclass that keeps get has its rows selected at once") {
  struct Plain : data::TensorDataset {
    Plain() : TensorDataset(values(), {}) {}
  };
  const Plain plain;
  const train::Profiler profiler;
  CHECK(holds(served(data::Subset(static_cast<const data::TensorDataset&>(plain), arange(3))), {1, 2, 3}));
  const std::vector<train::ProfileEntry> ops = profiler.ops();
  CHECK(std::ranges::count(ops, "index_select", &train::ProfileEntry::name) == 1);
  CHECK(std::ranges::count(ops, "select", &train::ProfileEntry::name) == 0);
}
