// NEVER EDIT: this stands for a program that was written against Gradus 0.1.
// Optimizers, schedules, and running a job.
#include "expect.h"

using namespace gradus;

namespace {

/// A parameter of 1, with a gradient of 1.
Tensor unit() {
  Tensor parameter = ones({1}, {.requires_grad = true});
  parameter.set_grad(ones({1}));
  return parameter;
}

/// The options must make the first step 0.1 long.
template <class Optimizer, class Options>
void expect_step(const Options& options) {
  Optimizer optimizer({unit()}, options);
  optimizer.add_param_group({unit()}, options);
  optimizer.step();
  expect_values(optimizer.parameters(), {0.9});
}

void optimise() {
  using namespace optim;
  expect_step<SGD>(
      SGDOptions{.lr = 0.1, .momentum = 0.9, .dampening = 0, .weight_decay = 0, .nesterov = false});
  expect_step<Adam>(
      AdamOptions{.lr = 0.1, .betas = {0.9, 0.99}, .eps = 1e-8, .weight_decay = 0, .amsgrad = true});
  expect_step<AdamW>(
      AdamWOptions{.lr = 0.1, .betas = {0.9, 0.99}, .eps = 1e-8, .weight_decay = 0, .amsgrad = false});
  expect_step<RMSprop>(RMSpropOptions{
      .lr = 0.01, .alpha = 0.99, .eps = 1e-8, .weight_decay = 0, .momentum = 0, .centered = false});
  expect_step<Adagrad>(AdagradOptions{
      .lr = 0.1, .lr_decay = 0, .weight_decay = 0, .initial_accumulator_value = 0, .eps = 1e-10});

  Custom custom("Own", {unit()}, Custom::Options{{"lr", 1}}, {"total"}, [](const Update& update) {
    update.buffer("total") += update.grad() * update.step();
    update.parameter() -= update.option("lr") * update.buffer("total");
  });
  custom.add_param_group({unit()}, {{"lr", 2}});
  Optimizer optimizer = custom;
  optimizer.set_lr(0.5);
  optimizer.set_option("lr", 0.25, 1);
  expect(optimizer.is_same(custom) && optimizer.num_groups() == 2 && optimizer.lr() == 0.5 &&
         optimizer.option("lr", 1) == 0.25);
  optimizer.step();
  expect_values({cat(optimizer.parameters())}, {0.5, 0.75});
  optimizer.load_state_dict(custom.state_dict());
  optimizer.zero_grad();
  expect(!optimizer.parameters()[0].grad().defined());
}

void clip_and_scale() {
  const Tensor x = unit();
  expect_values(
      {optim::clip_grad_norm_({x}, 0.5, optim::ClipNormOptions{.norm_type = 2, .error_if_nonfinite = true})},
      {1});
  optim::clip_grad_value_({x}, 0.25);
  expect_values({x.grad()}, {0.25});

  optim::SGD optimizer({x}, {.lr = 1});
  optim::GradScaler scaler(optim::GradScalerOptions{
      .init_scale = 4, .growth_factor = 2, .backoff_factor = 0.5, .growth_interval = 1, .enabled = true});
  optimizer.zero_grad();
  scaler.scale(x).backward();
  scaler.unscale_(optimizer);
  expect(scaler.step(optimizer) && x.item<double>() == 0);
  scaler.update();
  scaler.load_state_dict(scaler.state_dict());
  expect(scaler.get_scale() == 8);
}

/// Two steps of the schedule must leave this rate.
void expect_rate(optim::LRScheduler schedule, double rate, int line = __builtin_LINE()) {
  schedule.step(1.0);
  schedule.needs_metric() ? schedule.step(1.0) : schedule.step();
  schedule.load_state_dict(schedule.state_dict());
  expect(schedule.last_epoch() == 2, line);
  expect_near(schedule.get_last_lr()[0], rate, line);
}

void schedule() {
  using namespace optim;
  const auto sgd = [] { return SGD({unit()}, {.lr = 1}); };
  expect_rate(StepLR(sgd(), 2, StepLROptions{.gamma = 0.5}), 0.5);
  expect_rate(MultiStepLR(sgd(), {1, 2}), 0.01);
  expect_rate(ExponentialLR(sgd(), 0.5), 0.25);
  expect_rate(ConstantLR(sgd(), ConstantLROptions{.factor = 0.5, .total_iters = 4}), 0.5);
  expect_rate(LinearLR(sgd(), LinearLROptions{.start_factor = 0.5, .end_factor = 1, .total_iters = 4}), 0.75);
  expect_rate(PolynomialLR(sgd(), PolynomialLROptions{.total_iters = 4, .power = 2}), 0.25);
  expect_rate(CosineAnnealingLR(sgd(), 4, CosineAnnealingLROptions{.eta_min = 0}), 0.5);
  expect_rate(
      CosineAnnealingWarmRestarts(sgd(), 2, CosineAnnealingWarmRestartsOptions{.T_mult = 1, .eta_min = 0}),
      1);
  expect_rate(LambdaLR(sgd(), [](int64_t step) { return 1.0 + static_cast<double>(step); }), 3);
  expect_rate(OneCycleLR(sgd(), 2,
                         OneCycleLROptions{.total_steps = 10,
                                           .pct_start = 0.3,
                                           .anneal_strategy = AnnealStrategy::Linear,
                                           .cycle_momentum = true,
                                           .base_momentum = 0.8,
                                           .max_momentum = 0.9,
                                           .div_factor = 25,
                                           .final_div_factor = 100,
                                           .three_phase = false}),
              2);
  expect_rate(OneCycleLR(sgd(), std::vector{2.0},
                         {.epochs = 2, .steps_per_epoch = 5, .anneal_strategy = AnnealStrategy::Cos}),
              2);
  expect_rate(ReduceLROnPlateau(sgd(), ReduceLROnPlateauOptions{.mode = PlateauMode::Min,
                                                                .factor = 0.5,
                                                                .patience = 0,
                                                                .threshold = 0,
                                                                .threshold_mode = ThresholdMode::Abs,
                                                                .cooldown = 0,
                                                                .min_lr = 0,
                                                                .eps = 1e-8}),
              0.5);
  expect_rate(ReduceLROnPlateau(sgd(), {.mode = PlateauMode::Max, .threshold_mode = ThresholdMode::Rel}), 1);
  const SGD a = sgd();
  expect_rate(SequentialLR(a, {ConstantLR(a), ExponentialLR(a, 0.5)}, {1}), 0.5);
  const SGD b = sgd();
  expect_rate(ChainedScheduler({ExponentialLR(b, 0.5), StepLR(b, 2)}, b), 0.025);
}

void measure() {
  const Tensor scores = tensor({{2.0, 0.0}, {0.0, 2.0}});
  const Tensor labels = tensor({0, 1});
  for (train::Metric metric :
       {train::accuracy(), train::top_k_accuracy(1), train::precision(), train::recall()}) {
    metric.update(scores, labels);
    metric.load_state_dict(metric.state_dict());
    expect(metric.compute() == 1 && metric.better() == train::Better::Higher);
  }
  const train::Metric::Tally tally = [](const Tensor& outputs, const Tensor&) { return sum(outputs); };
  const train::Metric::Result result = [](const Tensor& sums) { return sums.item<double>(); };
  train::Metric total("total", train::Better::Lower, tally, result);
  total.update(scores, labels);
  expect(total.compute() == 4 && train::rmse().name() == "rmse");
  total.reset();
  expect(std::isnan(total.compute()));

  train::ConfusionMatrix matrix({"cat", "dog"});
  matrix.update(scores, labels);
  expect_values({diag(matrix.counts()), matrix.precision(), matrix.recall()}, {1, 1});
  expect_printable(matrix);
  expect(train::ConfusionMatrix(train::ConfusionMatrix(3).class_names()).class_names().size() == 3);
}

void run_a_job() {
  nn::Linear model(2, 2);
  optim::SGD optimizer(model.parameters(), {.lr = 0.5});
  data::DataLoader loader({eye(2), arange(2)}, {.batch_size = 2});
  data::DataLoader validation({eye(2), arange(2)});
  int64_t steps = 0;
  const train::FitOptions options{
      .epochs = 5,
      .validation = &validation,
      .metrics = {train::accuracy()},
      .schedule = optim::ExponentialLR(optimizer, 0.9),
      .schedule_every = train::Every::Step,
      .max_grad_norm = 1,
      .monitor = "val_loss",
      .early_stopping = train::EarlyStopping{.patience = 3, .min_delta = 0, .restore_best = true},
      .checkpoint = "run.safetensors",
      .checkpoint_steps = 2,
      .extra_parts = {{"steps", steps}},
      .log_dir = "logs",
      .after_step = [&](train::Progress& progress) { steps = progress.loss.defined() ? progress.step : 0; },
      .after_epoch =
          [](train::Progress& progress) {
            progress.stop = progress.epoch == 1 && progress.scores.contains("loss");
          },
      .verbose = false,
      .world = {}};
  const train::History history = train::fit(model, cross_entropy, optimizer, loader, options);
  expect(steps == 2 && history.epochs.size() == 2 && history.best_epoch == 1 &&
         history.ending == train::Ending::Stopped);
  expect_distinct({train::Ending::Finished, train::Ending::NoProgress, train::Ending::Interrupted});
  expect(train::FitOptions{}.schedule_every == train::Every::Epoch);

  model.load_state_dict(train::load_part("run.safetensors", "model"));
  const train::Loss loss = [](const Tensor& outputs, const Tensor& targets) {
    return cross_entropy(outputs, targets);
  };
  const train::Scores scores = train::evaluate(
      model, loss, validation, train::EvaluateOptions{.metrics = {train::accuracy()}, .world = {}});
  expect_near(scores.at("loss"), history.epochs[1].at("val_loss"));
}

void write_own_loop() {
  const train::Ranks alone;
  expect(alone.rank() == 0 && alone.size() == 1 && alone.gather(ones({2})).shape() == Shape{1, 2});
  const Tensor average = ones({1});
  Generator generator;
  double best = 1;
  const train::Checkpoint saver("own.safetensors",
                                {train::Part("average", average), {"generator", generator}, {"best", best}},
                                train::CheckpointOptions{.world = alone});
  expect(!saver.resume());
  saver.save(tensor(0.5));
  best = 2;
  expect(saver.resume() && best == 1);

  const train::Interrupt interrupt(alone);
  train::ProgressBar bar("own", 2,
                         train::ProgressBarOptions{.initial = 0, .log_interval = 10, .visible = false});
  const train::Profiler profiler;
  {
    const ProfileScope scope("step");
    exp(unit()).backward();
    bar.advance(0.5);
  }
  expect(!interrupt.requested() && profiler.scopes().at(0).name == "step");
  const train::ProfileEntry entry = profiler.ops().at(0);
  expect(entry.calls == 1 && entry.backward_calls == 1 &&
         entry.seconds + entry.backward_seconds <= profiler.elapsed());
  std::ostringstream table;
  table << profiler;
  expect(!table.str().empty() && to_string(profiler).find("exp") != std::string::npos);
  profiler.export_chrome_trace("trace.json");
}

}  // namespace

int main() {
  work_in("training");
  manual_seed(1);
  optimise();
  clip_and_scale();
  schedule();
  measure();
  run_a_job();
  write_own_loop();
}
