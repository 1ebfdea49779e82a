#include "job.h"
#include "support/child.h"
#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

// A metric whose validation scores are the given ones, an epoch at a time.
train::Metric scripted(const std::vector<double>& scores, const int64_t& epoch) {
  return {"mark", train::Better::Higher, [](const Tensor&, const Tensor&) { return zeros({1}); },
          [scores, &epoch](const Tensor&) { return scores.at(static_cast<size_t>(epoch)); }};
}

struct Line {
  Line() { model.to(device()); }

  train::History fit(train::FitOptions options) {
    options.verbose = false;
    return train::fit(model, mse_loss, optimizer, loader, options);
  }

  nn::Linear model{1, 1};
  optim::SGD optimizer{model.parameters(), {.lr = 0.01}};
  data::DataLoader loader{{counting({5, 1}), 2 * counting({5, 1})}, {.batch_size = 2}};
};

}  // namespace

TEST_CASE("fit takes the steps of a hand-written loop, and scores each example once") {
  Job by_hand(1);
  double total_loss = 0;
  double right = 0;
  for (const auto& [x, y] : by_hand.loader) {
    by_hand.optimizer.zero_grad();
    const Tensor outputs = by_hand.model(x);
    const Tensor loss = cross_entropy(outputs, y);
    loss.backward();
    optim::clip_grad_norm_(by_hand.model.parameters(), 0.1);
    by_hand.optimizer.step();
    by_hand.schedule.step();
    total_loss += loss.item<double>() * static_cast<double>(x.size(0));
    right += sum(argmax(outputs, 1) == y).item<double>();
  }
  const train::Scores validated = train::evaluate(by_hand.model, cross_entropy, by_hand.validation);

  Job job(1);
  const train::History history = job.fit({.max_grad_norm = 0.1, .verbose = false});
  check_same_state(job.model.state_dict(), by_hand.model.state_dict());
  REQUIRE(history.epochs.size() == 1);
  CHECK(names_of(history.epochs[0]) == "accuracy loss val_accuracy val_loss");
  CHECK(history.epochs[0].at("loss") == doctest::Approx(total_loss / 45));
  CHECK(history.epochs[0].at("accuracy") == right / 45);
  CHECK(history.epochs[0].at("val_loss") == validated.at("loss"));
  CHECK(history.ending == train::Ending::Finished);
}

TEST_CASE("evaluate changes nothing, and a module that was frozen stays so through fit") {
  Job job(1);
  job.model[1].eval();
  const TensorMap before = snapshot(job.model.state_dict());
  const auto loss = [&](const Tensor& outputs, const Tensor& targets) {
    CHECK_FALSE((outputs.requires_grad() || job.model[3].is_training()));
    return cross_entropy(outputs, targets);
  };
  train::evaluate(job.model, loss, job.validation);
  check_same_state(job.model.state_dict(), before);
  job.fit({.verbose = false});
  CHECK(job.model[3].is_training());
  CHECK(is_identical(job.model.state_dict().at("1.running_mean"), before.at("1.running_mean")));
}

TEST_CASE("early stopping ends with the best weights, also across resumes") {
  const TemporaryFolder folder;
  int64_t epoch = 0;
  TensorMap best;
  const auto fit = [&](int64_t epochs, Line& line) {
    return line.fit({.epochs = epochs,
                     .metrics = {scripted({1, kNan, 3, 3.05, 2, 9}, epoch)},
                     .monitor = "mark",
                     .early_stopping = {.patience = 2, .min_delta = 0.1},
                     .checkpoint = folder / "run",
                     .after_epoch = [&](train::Progress& progress) {
                       CHECK(progress.epoch == epoch++);
                       if (progress.epoch == 2) best = snapshot(line.model.state_dict());
                     }});
  };
  for (const int64_t epochs : {4, 10, 10}) {
    Line line;
    const train::History history = fit(epochs, line);
    CHECK(history.epochs.size() == (epochs == 4 ? 4 : 5));
    CHECK(history.ending == (epochs == 4 ? train::Ending::Finished : train::Ending::NoProgress));
    CHECK(history.best_epoch == 2);
    check_same_state(line.model.state_dict(), best);
  }
}

TEST_CASE("a schedule is given the monitored score after each epoch") {
  Line line;
  int64_t epoch = 0;
  line.fit(
      {.epochs = 3,
       .metrics = {scripted({1, 2, 2}, epoch)},
       .schedule = optim::ReduceLROnPlateau(line.optimizer, {.mode = optim::PlateauMode::Max, .patience = 0}),
       .monitor = "mark",
       .after_epoch = [&](train::Progress&) { ++epoch; }});
  CHECK(line.optimizer.lr() == doctest::Approx(0.001));
}

TEST_CASE("a callback stops the run in the middle of an epoch, and its own state is resumed") {
  const TemporaryFolder folder;
  const auto fit = [&](uint64_t seed, const std::string& path, int64_t last_step) {
    int64_t calls = 0;
    return Job(seed).fit({.epochs = 2,
                          .checkpoint = path,
                          .extra_parts = {{"calls", calls}},
                          .after_step =
                              [&](train::Progress& progress) {
                                CHECK(progress.step == ++calls);
                                CHECK(progress.loss.item<double>() > 0);
                                progress.stop = progress.step == last_step;
                              },
                          .verbose = false});
  };
  CHECK(fit(1, folder / "run", 8).ending == train::Ending::Stopped);
  CHECK(fit(2, folder / "run", -1).epochs == fit(1, "", -1).epochs);
}

TEST_CASE("a loss that is no longer finite ends the run and leaves the checkpoint") {
  for (const double poison : {kNan, kInf}) {
    const TemporaryFolder folder;
    Line line;
    int64_t steps = 0;
    const auto loss = [&](const Tensor& outputs, const Tensor& targets) {
      return mse_loss(outputs, targets) + (++steps == 5 ? poison : 0);
    };
    CHECK_ERROR(
        train::fit(line.model, loss, line.optimizer, line.loader,
                   {.epochs = 3, .checkpoint = folder / "run", .checkpoint_steps = 1, .verbose = false}),
        "in epoch 2/3; lower the learning rate");
    CHECK(train::load_part(folder / "run", "step").at("value").item<int>() == 4);
  }
}

TEST_CASE("an epoch's last step that ruins the weights does not replace the checkpoint") {
  const TemporaryFolder folder;
  Job job(1);
  const auto ruin = [&](train::Progress& progress) {
    if (progress.step != 2 * Job::kBatches) return;
    for (const char* key : {"1.weight", "4.weight"}) job.model.state_dict().at(key).fill_(1e30);
  };
  CHECK_ERROR(job.fit({.epochs = 2, .checkpoint = folder / "run", .after_step = ruin, .verbose = false}),
              "the validation loss is");
  CHECK(train::load_part(folder / "run", "step").at("value").item<int64_t>() == Job::kBatches);
}

TEST_CASE("fit never ends with weights or buffers that are not finite, and never saves them") {
  for (const char* key : {"0.weight", "1.running_var"})
    for (const double poison : {kNan, kInf})
      for (const int64_t last_step : {Job::kBatches + 2, 2 * Job::kBatches}) {
        const TemporaryFolder folder;
        for (const std::string& path : {std::string(), folder / "run"}) {
          Job job(1);
          const auto ruin = [&](train::Progress& progress) {
            if (progress.step != last_step) return;
            job.model.state_dict().at(key).fill_(poison);
            progress.stop = last_step % Job::kBatches != 0;
          };
          const std::string message = "the model's '" + std::string(key) + "' is not finite";
          CHECK_ERROR(train::fit(job.model, cross_entropy, job.optimizer, job.loader,
                                 {.epochs = 2, .checkpoint = path, .after_step = ruin, .verbose = false}),
                      message.c_str());
        }
        CHECK(train::load_part(folder / "run", "step").at("value").item<int64_t>() == Job::kBatches);
      }
}

TEST_CASE("a last step whose loss is finite and whose gradient is not ends in an error") {
  Line line;
  data::DataLoader once(line.loader.dataset(), {.batch_size = 5});
  const Tensor scale = variable(1.0);
  const auto in_model = [](const Tensor& outputs, const Tensor&) { return sum(sqrt(outputs * 0)); };
  const auto in_loss = [&](const Tensor& y, const Tensor& t) { return mse_loss(y, t) + sqrt(scale * 0); };
  line.optimizer.add_param_group({scale}, {.lr = 0.1});
  CHECK_ERROR(train::fit(line.model, in_loss, line.optimizer, once, {.verbose = false}),
              "a parameter [] of the optimizer is not finite");
  CHECK_ERROR(train::fit(line.model, in_model, line.optimizer, once, {.verbose = false}),
              "the model's 'bias' is not finite after step 1, in epoch 1/1");
}

TEST_CASE("a buffer may hold infinity from the start") {
  Job job(1);
  job.model.state_dict().at("1.running_var")[0].fill_(kInf);
  CHECK(job.fit({.verbose = false}).ending == train::Ending::Finished);
}

TEST_CASE("a resumed run keeps its new batch size, and sees each example once") {
  const TemporaryFolder folder;
  std::vector<int64_t> sizes;
  std::vector<Tensor> seen;
  const auto loss = [&](const Tensor& outputs, const Tensor& targets) {
    sizes.push_back(targets.size(0));
    seen.push_back(targets);
    return mse_loss(outputs, targets);
  };
  for (const int64_t batch : {4, 3}) {
    Line line;
    data::DataLoader loader({counting({11, 1}), counting({11, 1})}, {.batch_size = batch, .shuffle = true});
    train::fit(line.model, loss, line.optimizer, loader,
               {.checkpoint = folder / "run",
                .after_step = [&](train::Progress& progress) { progress.stop = batch == 4; },
                .verbose = false});
  }
  CHECK(sizes == std::vector<int64_t>{4, 3, 3, 1});
  CHECK(is_identical(sort(cat(seen).flatten()).values, counting({11})));
}

TEST_CASE("fit logs for TensorBoard") {
  const TemporaryFolder folder;
  Job(1).fit({.log_dir = folder / "", .verbose = false});
  REQUIRE(count_files(folder) == 1);
  const std::string events = read_file(std::filesystem::directory_iterator(folder.path())->path());
  for (const std::string tag : {"batch_loss", "val_accuracy", "lr"})
    CHECK(events.find(tag) != std::string::npos);
}

TEST_CASE("fit refuses what cannot work before it takes a step") {
  const TemporaryFolder folder;
  Line line;
  const TensorMap before = snapshot(line.model.state_dict());
  CHECK_ERROR(line.fit({.monitor = "val_loss"}), "no score 'val_loss' to monitor, only loss");
  CHECK_ERROR(line.fit({.metrics = {train::rmse(), train::rmse()}}), "two scores are named 'rmse'");
  CHECK_ERROR(line.fit({.epochs = -1}), "must not be negative");
  CHECK_ERROR(line.fit({.early_stopping = {.patience = -1}}), "must not be negative");
  CHECK_ERROR(line.fit({.checkpoint_steps = 2}), "there is no checkpoint file");
  CHECK_ERROR(line.fit({.checkpoint = folder / "missing/run"}), "cannot create a file in");
  data::DataLoader empty(line.loader.dataset(), {.batch_size = 6, .drop_last = true});
  CHECK_ERROR(line.fit({.validation = &empty}), "the validation gives no batch from its 5 examples");
  data::DataLoader sharded(line.loader.dataset(), {.world_size = 2});
  CHECK_ERROR(line.fit({.validation = &sharded}), "sharded over 2 ranks, but the world has 1");
  CHECK_ERROR(train::fit(line.model, std::minus<>(), line.optimizer, line.loader),
              "must be the batch's mean");
  Line other;
  CHECK_ERROR(train::fit(line.model, mse_loss, other.optimizer, line.loader),
              "none of the optimizer's 2 parameters is the model's");
  check_same_state(line.model.state_dict(), before);

  line.fit({.checkpoint = folder / "run"});
  CHECK_ERROR(line.fit({.metrics = {train::rmse()}, .checkpoint = folder / "run"}),
              "started without the score 'rmse'");
}

TEST_CASE(
    "a layer that was replaced after the optimizer was made is refused, and a choice of parameters is not") {
  struct Net : nn::Layer {
    nn::Linear body{1, 1}, head{1, 1};
    GRADUS_MEMBERS(body, head)
    Tensor forward(const Tensor& x) override { return head(body(x)); }
  } net;
  net.to(device());
  Line line;
  const Tensor temperature = variable(1.0);
  const auto fit = [&](optim::SGD optimizer) {
    const auto loss = [&](const Tensor& y, const Tensor& t) { return mse_loss(y / temperature, t); };
    train::fit(net, loss, optimizer, line.loader, {.verbose = false});
  };
  const optim::SGD early(net.parameters());
  net.head = nn::Linear(1, 1);
  net.to(device());
  const TensorMap before = snapshot(net.state_dict());
  CHECK_ERROR(fit(early), "the optimizer lacks the model's 'head.weight', and 2 of its own");
  check_same_state(net.state_dict(), before);

  fit(optim::SGD({net.head.weight, temperature}));
  CHECK(temperature.item<double>() != 1);
  CHECK(is_identical(net.body.weight, before.at("body.weight")));
  for (const Tensor& parameter : net.head.parameters()) parameter.requires_grad_(false);
  fit(early);
  CHECK_FALSE(equal(net.body.weight, before.at("body.weight")));
}
