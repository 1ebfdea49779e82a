#include <gradus/core/memory.h>
#include <gradus/data/data.h>

#include <algorithm>

#include "support/state.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

using Labels = std::vector<int64_t>;

// Example i has the target i and the inputs i / 2.
data::TensorDataset numbered(int64_t count) {
  return {(arange(count) / 2).unsqueeze(1).expand({count, 3}).contiguous(), arange(count)};
}

// The targets of one loop over the loader, which stops early after `limit` batches.
Labels run_epoch(data::DataLoader& loader, int limit = -1) {
  Labels seen;
  for (const auto& [x, y] : loader) {
    CHECK(is_close(x.select(1, 2) * 2, y));
    for (const int64_t label : y.to_vector<int64_t>()) seen.push_back(label);
    if (--limit == 0) break;
  }
  return seen;
}

}  // namespace

TEST_CASE("a loader cuts the dataset into batches, in order, on its device") {
  data::DataLoader loader(numbered(10), {.batch_size = 4, .device = device()});
  Labels sizes;
  for (const auto& [x, y] : loader) {
    sizes.push_back(x.size(0));
    CHECK(x.device() == device());
    CHECK(y.device() == device());
  }
  CHECK(sizes == Labels{4, 4, 2});
  CHECK(loader.size() == 3);
  CHECK(run_epoch(loader) == arange(10).to_vector<int64_t>());
  CHECK(loader.epoch() == 2);
}

TEST_CASE("size() is the number of batches that a loop gives") {
  for (const int64_t examples : {0, 1, 8, 9})
    for (const int64_t batch_size : Labels{1, 4, INT64_MAX})
      for (const bool drop_last : {false, true}) {
        data::DataLoader loader(numbered(examples),
                                {.batch_size = batch_size, .shuffle = true, .drop_last = drop_last});
        CHECK(std::ranges::distance(loader) == loader.size());
        CHECK(std::ssize(run_epoch(loader)) == (drop_last ? examples - examples % batch_size : examples));
      }
}

TEST_CASE("shuffling gives every example once, in a new order each epoch") {
  data::DataLoader loader(numbered(50), {.batch_size = 8, .shuffle = true});
  const Labels ordered = arange(50).to_vector<int64_t>();
  const Labels first = run_epoch(loader);
  const Labels second = run_epoch(loader);
  CHECK(first != ordered);
  CHECK(first != second);
  CHECK(std::ranges::is_permutation(first, ordered));
  CHECK(std::ranges::is_permutation(second, ordered));
}

TEST_CASE("the order follows the seed, whatever else draws random numbers") {
  const auto order = [](uint64_t global_seed, std::optional<uint64_t> seed, int64_t draws) {
    manual_seed(global_seed);
    data::DataLoader loader(numbered(50), {.batch_size = 8, .shuffle = true, .seed = seed});
    randn({draws});
    return run_epoch(loader);
  };
  CHECK(order(1, {}, 0) == order(1, {}, 100));
  CHECK(order(1, {}, 0) != order(2, {}, 0));
  CHECK(order(1, 7, 0) == order(2, 7, 0));
  CHECK(order(1, 7, 0) != order(1, 8, 0));
}

TEST_CASE("a loop that is left early does not shorten the next one") {
  data::DataLoader loader(numbered(10), {.batch_size = 4});
  CHECK(run_epoch(loader, 1).size() == 4);
  CHECK(run_epoch(loader).size() == 10);
}

TEST_CASE("a loader resumes after any batch, with the seed of the one that was saved") {
  const data::DataLoaderOptions options{.batch_size = 4, .shuffle = true, .seed = UINT64_MAX};
  data::DataLoader unbroken(numbered(10), options);
  const std::array epochs{run_epoch(unbroken), run_epoch(unbroken), run_epoch(unbroken)};
  for (const int batches : {1, 2, 3}) {
    data::DataLoader stopped(numbered(10), options);
    run_epoch(stopped);
    Labels seen = run_epoch(stopped, batches);

    data::DataLoader resumed(numbered(10), {.batch_size = 4, .shuffle = true});
    resumed.load_state_dict(stopped.state_dict());
    CHECK(resumed.epoch() == 1);
    for (const int64_t label : run_epoch(resumed)) seen.push_back(label);
    CHECK(seen == epochs[1]);

    stopped.load_state_dict(resumed.state_dict());  // between two epochs
    CHECK(run_epoch(stopped) == epochs[2]);
  }
}

TEST_CASE("a resumed loader keeps its own options, and ends the epoch in the order that it had") {
  for (const bool shuffle : {false, true}) {
    const data::DataLoaderOptions before{.batch_size = 8, .shuffle = shuffle, .drop_last = true, .seed = 1};
    data::DataLoader stopped(numbered(21), before);
    Labels seen = run_epoch(stopped, 1);
    for (const int batches : {1, -1}) {  // the second is resumed from a resumed one
      data::DataLoader resumed(numbered(21), {.batch_size = 3, .shuffle = !shuffle});
      resumed.load_state_dict(stopped.state_dict());
      CHECK(resumed.remaining() == (batches == 1 ? 5 : 4));
      for (const int64_t label : run_epoch(resumed, batches)) seen.push_back(label);
      stopped = resumed;
    }
    data::DataLoader whole(numbered(21), {.batch_size = 21, .shuffle = shuffle, .seed = 1});
    CHECK(seen == run_epoch(whole));
    CHECK(stopped.remaining() == 7);
    CHECK(std::ranges::is_sorted(run_epoch(stopped)) == shuffle);
  }
}

TEST_CASE("an epoch that is resumed on more ranks knows which of them repeat an example") {
  data::DataLoader stopped(numbered(9), {.batch_size = 2});
  run_epoch(stopped, 1);
  for (const int64_t rank : {0, 1, 2}) {
    data::DataLoader share(numbered(9), {.batch_size = 3, .rank = rank, .world_size = 3});
    share.load_state_dict(stopped.state_dict());
    CHECK(share.ends_with_repeat() == (rank > 0));
    CHECK(run_epoch(share) == Labels{2 + rank, 5 + rank, (8 + rank) % 9});
    CHECK_FALSE(share.ends_with_repeat());
  }
}

TEST_CASE("only shuffling takes memory for each example, and only that of the order") {
  constexpr int64_t kExamples = 1'000'000;
  const data::TensorDataset same(ones({1}).expand({kExamples}), {});
  for (const bool shuffle : {false, true}) {
    cpu::empty_cache();
    const int64_t before = cpu::memory_stats().allocated_bytes;
    data::DataLoader(same, {.batch_size = 4, .shuffle = shuffle, .num_workers = 1}).begin();
    CHECK(cpu::memory_stats().peak_allocated_bytes - before < (shuffle ? 10 : 1) * kExamples);
  }
}

TEST_CASE("a state that does not fit leaves the loader as it was") {
  data::DataLoader loader(numbered(10), {.batch_size = 4});
  const TensorMap before = loader.state_dict();
  CHECK(names_of(before) == "batch_size dataset_size drop_last epoch position seed shuffle");
  TensorMap state = data::DataLoader(numbered(12)).state_dict();
  state.erase("epoch");
  state["batch_size"] = tensor(0);
  state["position"] = tensor(13);
  for (const char* problem : {"is for 12 examples, but the dataset has 10", "'epoch' is missing",
                              "'batch_size' is 0, less than 1", "'position' is 13"})
    CHECK_ERROR(loader.load_state_dict(state), problem);
  check_same_state(loader.state_dict(), before);
}

TEST_CASE("writing to a batch does not change the dataset, which may have no targets") {
  const Tensor inputs = ones({4, 2}, {.device = device()});
  for (const auto& [x, y] : data::DataLoader({inputs, {}}, {.batch_size = 4, .device = device()})) {
    x.zero_();
    CHECK_FALSE(y.defined());
  }
  CHECK(is_identical(inputs, ones({4, 2})));
}

TEST_CASE("bad datasets and options are refused") {
  CHECK_ERROR(data::TensorDataset(zeros({5, 2}), zeros({4})), "the inputs [5, 2] and the targets [4] differ");
  CHECK_ERROR(data::TensorDataset(zeros({}), {}), "no rows");
  CHECK_ERROR(data::TensorDataset({}, zeros({4})), "undefined");
  CHECK_ERROR(data::DataLoader(numbered(3), {.batch_size = 0}), "the batch size 0 must be positive");
  CHECK_ERROR(numbered(3).batch(tensor({3})), "index 3");
}
