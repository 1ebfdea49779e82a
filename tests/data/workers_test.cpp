// A loader's workers in a forked child, and where no thread can start.
#include <gradus/data/data.h>

#include <pthread.h>

#include <thread>

#include "support/child.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

data::DataLoader digits() { return data::DataLoader({arange(10), {}}, {.num_workers = 2}); }

void print_rest(data::DataLoader::Iterator batch) {
  for (; batch != data::DataLoader::Sentinel{}; ++batch) std::printf("%d", batch->inputs.item<int>());
}

}  // namespace

TEST_SUITE_BEGIN("heavy");

TEST_CASE("a forked child goes on with an epoch that has workers, or drops it") {
  data::DataLoader loader = digits();
  std::optional batch = loader.begin();
  ++*batch;
  CHECK(in_child([&] { print_rest(std::move(*batch)); }).output == "123456789");
  const Outcome anew = in_child([&] {
    batch.reset();
    print_rest(loader.begin());
  });
  CHECK(anew.output == "0123456789");
  CHECK(holds((++*batch)->inputs, {2}));
}

TEST_CASE("a loader works without the workers that cannot start") {
  const Outcome outcome = in_child([] {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{1} << 60);
    pthread_setattr_default_np(&attributes);
    try {
      std::thread([] {}).join();
    } catch (const std::system_error&) {
      data::DataLoader loader = digits();
      print_rest(loader.begin());
    }
  });
  CHECK(outcome.output == "0123456789");
}

TEST_SUITE_END();
