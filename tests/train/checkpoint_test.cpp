#include "job.h"
#include "support/child.h"
#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

struct Loop : Job {
  Loop(uint64_t seed, const std::string& path)
      : Job(seed),
        checkpoint(path, {{"model", model},
                          {"optimizer", optimizer},
                          {"schedule", schedule},
                          {"loader", loader},
                          {"steps", steps},
                          {"last_loss", last_loss},
                          {"total", total}}) {}

  void run_until(int64_t last_step) {
    while (true) {
      for (const auto& [x, y] : loader) {
        optimizer.zero_grad();
        const Tensor loss = cross_entropy(model(x), y);
        loss.backward();
        optimizer.step();
        schedule.step();
        last_loss = loss.item<double>();
        total += loss.detach();
        if (++steps == last_step) return checkpoint.save(loss);
      }
    }
  }

  int64_t steps = 0;
  double last_loss = 0;
  Tensor total = zeros({}, here());
  train::Checkpoint checkpoint;
};

}  // namespace

TEST_CASE("a hand-written loop resumes with the same bits") {
  const TemporaryFolder folder;
  Loop(1, folder / "unbroken").run_until(9);
  uint64_t seed = 1;
  for (const int64_t last_step : {2, 6, 9}) {
    Loop loop(seed++, folder / "broken");
    CHECK(loop.checkpoint.resume() == (last_step != 2));
    loop.run_until(last_step);
  }
  check_same_state(io::load(folder / "broken"), io::load(folder / "unbroken"));
}

static_assert(!std::is_constructible_v<train::Part, std::string, Tensor>);
static_assert(!std::is_constructible_v<train::Part, std::string, nn::Linear>);
static_assert(!std::is_constructible_v<train::Part, std::string, double>);

TEST_CASE("a checkpoint holds what each variable has come to hold, and restores it into a fresh start") {
  const TemporaryFolder folder;
  struct State {
    explicit State(const std::string& path)
        : checkpoint(path, {{"model", model},
                            {"optimizer", optimizer},
                            {"average", average},
                            {"total", total},
                            {"losses", losses},
                            {"best", best},
                            {"never", never}}) {}

    nn::Linear model{1, 1};
    optim::SGD optimizer{model.parameters()};
    Tensor average = model.weight.detach();
    Tensor total = integers(0);
    Tensor losses = zeros({0}, here());
    Tensor best;
    Tensor never;
    train::Checkpoint checkpoint;
  };
  State saved(folder / "run");
  saved.model = nn::Linear(1, 1);
  saved.optimizer = optim::SGD(saved.model.parameters(), {.lr = 7});
  saved.average = saved.average + 5;
  saved.total = saved.total + 0.5;
  saved.losses = cat({saved.losses, numbers({1, 2})});
  saved.best = numbers({3});
  saved.checkpoint.save();

  State resumed(folder / "run");
  resumed.checkpoint.resume();
  check_same_state(resumed.model.state_dict(), saved.model.state_dict());
  CHECK(resumed.optimizer.lr() == 7);
  CHECK(is_identical(resumed.average, saved.average));
  CHECK(holds(resumed.total, 0.5));
  CHECK(holds(resumed.losses, {1, 2}));
  CHECK(holds(resumed.best, {3}));
  CHECK_FALSE(resumed.never.defined());

  resumed.average = zeros({1, 1});
  const Tensor alias = resumed.average;
  resumed.checkpoint.resume();
  CHECK(is_identical(alias, saved.average));
  resumed.average = resumed.model.weight;
  CHECK_ERROR(resumed.checkpoint.resume(), "start it as a detached clone");
}

TEST_CASE("what has diverged never replaces a checkpoint") {
  const TemporaryFolder folder;
  Loop loop(1, folder / "run");
  loop.run_until(1);
  const std::string good = read_file(folder / "run");
  CHECK_ERROR(loop.checkpoint.save(numbers(kInf)), "the loss is inf, so '");
  CHECK_ERROR(loop.checkpoint.save(numbers(kNan)), "nan, so '");
  loop.model.state_dict().at("1.running_var")[2].fill_(kNan);
  CHECK_ERROR(loop.checkpoint.save(), "'model.1.running_var' holds NaN");
  loop.model.state_dict().at("4.bias")[0].fill_(-kInf);
  CHECK_ERROR(loop.checkpoint.save(numbers(1)), "a parameter [3] of 'model' is not finite");
  CHECK((read_file(folder / "run") == good));

  loop.checkpoint.resume();
  loop.last_loss = kInf;
  loop.model.state_dict().at("4.bias").fill_(3e38);  // finite, though their sum is not
  CHECK_NOTHROW(loop.checkpoint.save());
}

TEST_CASE("a resume that fails names the part and changes nothing") {
  const TemporaryFolder folder;
  const std::string path = folder / "run";
  const Tensor saved = numbers({1, 2});
  train::Checkpoint(path, {{"first", saved}, {"second", saved}}).save();

  manual_seed(7);
  const Tensor first = numbers({5, 6});
  const auto resume = [&](std::vector<train::Part> parts) {
    train::Checkpoint(path, std::move(parts)).resume();
  };
  const Tensor longer = zeros({3});
  Tensor unset;
  CHECK_ERROR(resume({{"first", first}, {"second", longer}}), "the part 'second'");
  CHECK_ERROR(resume({{"first", unset}, {"second", longer}}), "the part 'second'");
  CHECK_FALSE(unset.defined());
  CHECK_ERROR(resume({{"first", first}, {"third", first}}), "the part 'third': the file does not have it");
  CHECK_ERROR(resume({{"first", first}}), "the part 'second': the file has it, but this checkpoint does not");
  CHECK(holds(first, {5, 6}));
  CHECK(default_generator().initial_seed() == 7);
  CHECK_ERROR(resume({{"a.b", first}}), "must not be empty or hold a dot");
  CHECK_ERROR(resume({{"a", first}, {"a", first}}), "'a' is taken");
  CHECK_ERROR(train::load_part(path, "model"), "has no part 'model', only default_generator, first, second");
}

TEST_CASE("other files are refused, and left alone") {
  const TemporaryFolder folder;
  const std::string path = folder / "run";
  const train::Checkpoint checkpoint(path, {});
  io::save({{"weight", ones({2})}}, path);
  CHECK_ERROR(checkpoint.resume(), "holds tensors but is no checkpoint");
  io::save({}, path, {.metadata = {{"gradus_checkpoint", "2"}}});
  CHECK_ERROR(checkpoint.resume(), "has format 2, and this version of Gradus reads up to 1");
  checkpoint.save();
  const std::string cut = read_file(path).substr(0, 100);
  write_file(path, cut);
  CHECK_ERROR(checkpoint.resume(), path.c_str());
  CHECK(read_file(path) == cut);
  CHECK_ERROR(train::Checkpoint(folder.path(), {}).resume(), "it is a folder");
  CHECK_ERROR(train::Checkpoint(folder / "run.npz", {}), "run.npz' has the name of a NumPy file");
}

// Job(1) wrote it under these options, with a callback that stopped the run after step 8.
TEST_CASE("fit resumes a file of format 1") {
  const TemporaryFolder folder;
  std::filesystem::copy("tests/train/checkpoint_1.safetensors", folder / "run");
  train::FitOptions options{.epochs = 2, .early_stopping = {.patience = 5}, .verbose = false};
  const train::History unbroken = Job(1).fit(options);
  int64_t steps = 0;
  options.checkpoint = folder / "run";
  options.after_step = [&](train::Progress&) { ++steps; };
  const train::History resumed = Job(2).fit(options);
  CHECK(steps == 4);
  REQUIRE(resumed.epochs.size() == 2);
  for (const size_t epoch : {0U, 1U})
    for (const auto& [name, value] : unbroken.epochs[epoch])
      CHECK(resumed.epochs[epoch].at(name) == doctest::Approx(value).epsilon(1e-4));
}
