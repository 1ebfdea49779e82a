#include <gradus/core/internal/parallel.h>
#include <gradus/data/data.h>

#include <set>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

using Labels = std::vector<int64_t>;

// A user's class. Example i is the image that `make` gives, with the target i.
struct Made : data::Dataset {
  Made(int64_t examples, std::function<Tensor(int64_t)> maker) : count(examples), make(std::move(maker)) {}

  int64_t size() const override { return count; }
  data::Example get(int64_t index) const override { return {make(index), tensor(index)}; }

  int64_t count;
  std::function<Tensor(int64_t)> make;
};

data::AnyDataset augmented(int64_t count) {
  return data::transformed(Made(count,
                                [](int64_t i) {
                                  return counting({2, 4, 4}) + i + rand({}, here());
                                }),
                           data::Compose{data::RandomCrop(4, {.padding = 2}), data::RandomHorizontalFlip()});
}

// Appends one loop's batches, or the first `limit` of them.
void collect(data::DataLoader& loader, std::vector<Tensor>& batches, int limit = -1) {
  for (const auto& [x, y] : loader) {
    batches.push_back(x);
    if (--limit == 0) break;
  }
}

Tensor two_epochs(data::DataLoader loader) {
  std::vector<Tensor> batches;
  while (loader.epoch() < 2) collect(loader, batches);
  return cat(batches);
}

Labels targets_of(data::DataLoader& loader) {
  Labels seen;
  for (const auto& [x, y] : loader)
    for (const int64_t label : y.to_vector<int64_t>()) seen.push_back(label);
  return seen;
}

}  // namespace

TEST_CASE("a user's own class is batched by stacking its examples") {
  const auto squares = std::make_shared<Made>(3, [](int64_t i) { return full({2}, i * i); });
  data::DataLoader loader(squares, {.batch_size = 3, .device = device()});
  const auto [x, y] = *loader.begin();
  CHECK(holds(x, {{0, 0}, {1, 1}, {4, 4}}));
  CHECK(holds(y, {0, 1, 2}));
  CHECK_ERROR(loader.dataset().get(3), "the index 3 is outside its 3 examples");
  CHECK_ERROR(Made(3, [](int64_t i) { return zeros({i}); }).batch(tensor({2, 1})),
              "the inputs of examples 2 and 1 are [2] and [1]");
}

TEST_CASE("batches and their random draws do not depend on the workers or on the default generator") {
  const auto run = [](int64_t workers, uint64_t seed, bool shuffle = true) {
    return two_epochs(data::DataLoader(
        augmented(23), {.batch_size = 4, .shuffle = shuffle, .seed = seed, .num_workers = workers}));
  };
  const TensorMap before = default_generator().state_dict();
  const Tensor expected = run(0, 1);
  for (const int64_t workers : {1, 2, 5}) CHECK(is_identical(run(workers, 1), expected));
  check_same_state(default_generator().state_dict(), before);

  const auto draws = cat({run(2, 1, false), run(2, 2, false)}).sum({1, 2, 3}).to_vector<float>();
  CHECK(std::set(draws.begin(), draws.end()).size() == draws.size());
}

TEST_CASE("a run resumes after any batch with the same bits, on another number of workers") {
  const data::DataLoaderOptions options{.batch_size = 4, .shuffle = true, .seed = 3, .num_workers = 2};
  const Tensor expected = two_epochs(data::DataLoader(augmented(14), options));
  for (const int done : {1, 2, 3, 4}) {
    std::vector<Tensor> batches;
    data::DataLoader stopped(augmented(14), options);
    collect(stopped, batches, done);
    data::DataLoader resumed(augmented(14), {.batch_size = 4, .shuffle = true, .num_workers = done % 2});
    resumed.load_state_dict(stopped.state_dict());
    while (resumed.epoch() < 2) collect(resumed, batches);
    CHECK(is_identical(cat(batches), expected));
  }
}

TEST_CASE("a worker's exception reaches the loop after the batches before it") {
  const Made faulty(
      20, [](int64_t i) { return i >= 9 ? throw std::out_of_range(std::to_string(i)) : zeros({}); });
  for (const int64_t workers : {0, 3}) {
    data::DataLoader loader(faulty, {.batch_size = 4, .num_workers = workers});
    std::vector<Tensor> batches;
    CHECK_THROWS_WITH_AS(collect(loader, batches), "9", std::out_of_range);
    CHECK(batches.size() == 2);
    CHECK(loader.state_dict().at("position").item<int>() == 8);
  }
}

TEST_CASE("a worker starts no threads of its own, and records a graph only if the loop does") {
  const ThreadCount threads(2);
  const Made probe(1, [](int64_t) { return tensor({detail::available_threads(), is_grad_enabled()}); });
  data::DataLoader loader(probe, {.num_workers = 1});
  CHECK(holds(loader.begin()->inputs, {{1, 1}}));
  const NoGrad no_grad;
  CHECK(holds(loader.begin()->inputs, {{1, 0}}));
}

TEST_CASE("the ranks deal out one loader's order, in equally many batches") {
  for (const int64_t examples : {1, 11, 12, 13})
    for (const bool drop_last : {false, true}) {
      const data::TensorDataset dataset(zeros({examples}), arange(examples));
      data::DataLoader whole(dataset, {.batch_size = 6, .shuffle = true, .drop_last = drop_last, .seed = 0});
      const Labels order = targets_of(whole);
      for (const int64_t rank : {0, 1, 2}) {
        data::DataLoader share(
            dataset,
            {.batch_size = 2, .shuffle = true, .drop_last = drop_last, .rank = rank, .world_size = 3});
        Labels expected;
        for (size_t round = 0; round < order.size(); round += 3)
          expected.push_back(order[(round + static_cast<size_t>(rank)) % order.size()]);
        CHECK(targets_of(share) == expected);
        CHECK(share.size() == whole.size());
        CHECK(std::ranges::distance(share) == whole.size());
        CHECK(share.ends_with_repeat() == (std::ssize(expected) * 3 - 3 + rank >= examples));
      }
    }
  CHECK_ERROR(data::DataLoader(augmented(1), {.rank = 2, .world_size = 2}), "no rank 2 in a world of size 2");
  CHECK_ERROR(data::DataLoader(augmented(1), {.num_workers = -1}), "num_workers is -1");
}

TEST_CASE("every rank resumes from the state of rank 0") {
  const auto share = [](int64_t rank) {
    return data::DataLoader(augmented(15), {.batch_size = 2, .shuffle = true, .rank = rank, .world_size = 2});
  };
  std::vector<Tensor> batches;
  data::DataLoader first = share(0);
  collect(first, batches, 3);
  data::DataLoader second = share(1);
  second.load_state_dict(first.state_dict());
  CHECK(is_identical(two_epochs(second), two_epochs(share(1)).slice(0, 6)));
}

TEST_CASE("a random split deals out every example once") {
  const data::TensorDataset dataset(counting({11, 1}), arange(11));
  const auto parts = data::random_split(dataset, {0.5, 0.3, 0.2}, {.seed = 1});
  Labels sizes;
  std::set<int64_t> seen;
  for (const data::Subset& part : parts) {
    sizes.push_back(part.size());
    data::DataLoader loader(part, {.batch_size = 4});
    const Labels targets = targets_of(loader);
    CHECK(targets == part.indices().to_vector<int64_t>());
    CHECK(part.get(1).input.item<int64_t>() == targets[1]);
    seen.insert(targets.begin(), targets.end());
  }
  CHECK(sizes == Labels{6, 3, 2});
  CHECK(seen.size() == 11);
  CHECK(is_identical(data::random_split(dataset, {6, 5, 0}, {.seed = 1})[0].indices(), parts[0].indices()));
  CHECK(data::random_split(dataset, {6, 5}, {.seed = 2})[0].indices().to_vector<int>() !=
        parts[0].indices().to_vector<int>());

  CHECK_ERROR(data::random_split(dataset, {8, 2}), "the counts add up to 10, not 11");
  CHECK_ERROR(data::random_split(dataset, {0.8, 0.1}), "the fractions add up to 0.9, not 1");
  CHECK_ERROR(data::random_split(dataset, {12, -1}), "the length -1");
  CHECK_ERROR(data::Subset(dataset, tensor({11})), "the index 11 is outside the 11 examples");
}
