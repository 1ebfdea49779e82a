// The rates of most schedules are checked against PyTorch's in tests/reference.
#include <gradus/optim/optim.h>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::optim;
using namespace gradus::testing;

namespace {

SGD two_groups() {
  SGD optimizer({variable(1.0)}, {.lr = 1, .momentum = 0.5});
  optimizer.add_param_group({variable(1.0)}, {.lr = 8});
  return optimizer;
}

// Group 0's rate after a step with each of the metrics.
Tensor rates(LRScheduler schedule, const std::vector<double>& metrics) {
  std::vector<double> found;
  for (const double metric : metrics) {
    schedule.needs_metric() ? schedule.step(metric) : schedule.step();
    found.push_back(schedule.get_last_lr()[0]);
  }
  return tensor(found);
}

LRScheduler warm_up_then_plateau(const Optimizer& optimizer) {
  return SequentialLR(optimizer,
                      {LinearLR(optimizer, {.start_factor = 0.5, .total_iters = 2}),
                       ReduceLROnPlateau(optimizer, {.factor = 0.5, .patience = 1})},
                      {2});
}

}  // namespace

TEST_CASE("a schedule sets every group, also one added later, and outlives its optimizer's first handle") {
  std::optional<SGD> first = two_groups();
  LRScheduler schedule = LambdaLR(*first, [](int64_t step) { return 1.0 / static_cast<double>(step + 2); });
  SGD moved = std::move(*first);
  first.reset();
  CHECK(schedule.get_last_lr() == std::vector{0.5, 4.0});
  moved.add_param_group({variable(1.0)}, {.lr = 2});
  schedule.step();
  schedule.step();
  CHECK(schedule.last_epoch() == 2);
  CHECK(schedule.get_last_lr() == std::vector{0.25, 2.0, 0.5});
  CHECK(moved.lr(1) == 2);
}

TEST_CASE("two schedules compound, and carry on a rate that was set by hand") {
  SGD optimizer = two_groups();
  ExponentialLR halving(optimizer, 0.5);
  StepLR tripling(optimizer, 1, {.gamma = 3});
  optimizer.set_lr(4, 0);
  halving.step();
  tripling.step();
  CHECK(tripling.get_last_lr() == std::vector{6.0, 12.0});
}

TEST_CASE("ReduceLROnPlateau cuts the rate when its patience runs out") {
  const auto plateau = [](ReduceLROnPlateauOptions options, const std::vector<double>& metrics) {
    options.factor = 0.5;
    return rates(ReduceLROnPlateau(two_groups(), options), metrics);
  };
  CHECK(holds(plateau({.patience = 1}, {5, 5, 4, 4, kNan, 4, 3}), {1, 1, 1, 1, 0.5, 0.5, 0.5}));
  CHECK(holds(plateau({.mode = PlateauMode::Max, .patience = 0}, {-1, 2, 1}), {1, 1, 0.5}));
  CHECK(holds(plateau({.patience = 0, .threshold = 0.1}, {-10, -10.5, -11.5}), {1, 0.5, 0.5}));
  CHECK(holds(plateau({.patience = 0, .threshold = 2, .threshold_mode = ThresholdMode::Abs}, {9, 6, 5}),
              {1, 1, 0.5}));
  CHECK(holds(plateau({.patience = 0, .cooldown = 1, .min_lr = 0.375}, {1, 1, 1, 1, 1, 1}),
              {1, 0.5, 0.5, 0.375, 0.375, 0.375}));
  CHECK(holds(plateau({.patience = 0, .eps = 0.3}, {1, 1, 1}), {1, 0.5, 0.5}));
  CHECK_ERROR(ReduceLROnPlateau(two_groups()).step(), "as in step(validation_loss)");
}

TEST_CASE("a number that a schedule would ignore is refused") {
  StepLR schedule(two_groups(), 1);
  for (const double number : {0.0, 0.37, 5.0})
    CHECK_ERROR(schedule.step(number), "can only go on to step 1; call step() without a number");
  CHECK(schedule.last_epoch() == 0);
  schedule.step(1);
  CHECK(schedule.get_last_lr()[0] == 0.1);
}

TEST_CASE("a plateau may follow a warm-up") {
  const LRScheduler schedule = warm_up_then_plateau(two_groups());
  CHECK(schedule.needs_metric());
  CHECK(holds(rates(schedule, {1, 1, 1, 1, 1}), {0.75, 1, 1, 1, 0.5}));
}

TEST_CASE("OneCycleLR takes a peak for each group, and stops at its end") {
  const SGD optimizer = two_groups();
  OneCycleLR schedule(optimizer, {1, 2},
                      {.total_steps = 4, .pct_start = 0.25, .anneal_strategy = AnnealStrategy::Linear});
  CHECK(schedule.get_last_lr() == std::vector{1.0, 2.0});
  CHECK(optimizer.option("momentum", 1) == 0.85);
  for (int step = 0; step < 4; ++step) schedule.step();
  CHECK(optimizer.lr() == doctest::Approx(1 / 25e4).scale(0));
  CHECK_ERROR(schedule.step(), "this is step 5, but total_steps is 4");
  CHECK(schedule.last_epoch() == 4);
}

TEST_CASE("a loaded schedule goes on as the saved one does, whether or not its optimizer is loaded first") {
  const std::vector<std::function<LRScheduler(const Optimizer&)>> makers{
      warm_up_then_plateau, [](const Optimizer& o) { return OneCycleLR(o, 1, {.total_steps = 20}); },
      [](const Optimizer& o) { return CosineAnnealingWarmRestarts(o, 3); },
      [](const Optimizer& o) {
        return ChainedScheduler({ConstantLR(o), MultiStepLR(o, {2, 7})}, o);
      }};
  for (const auto& make : makers)
    for (const bool optimizer_first : {false, true}) {
      const SGD saved = two_groups();
      const LRScheduler original = make(saved);
      rates(original, {3, 2, 2, 2});

      SGD optimizer = two_groups();
      if (optimizer_first) optimizer.load_state_dict(saved.state_dict());
      LRScheduler resumed = make(optimizer);
      resumed.load_state_dict(original.state_dict());
      check_same_state(optimizer.state_dict(), saved.state_dict());
      CHECK(is_identical(rates(resumed, {2, 2, 1, 1, 1}), rates(original, {2, 2, 1, 1, 1})));
    }
}

TEST_CASE("a schedule's state holds its options, and a failed load changes nothing") {
  StepLR schedule(two_groups(), 5);
  TensorMap state = StepLR(two_groups(), 1, {.gamma = 0.5}).state_dict();
  CHECK(names_of(state) ==
        "gamma last_epoch param_groups.0.initial_lr param_groups.0.lr param_groups.1.initial_lr "
        "param_groups.1.lr step_size");
  schedule.load_state_dict(state);
  CHECK(holds(rates(schedule, {0, 0}), {0.5, 0.25}));

  const TensorMap before = schedule.state_dict();
  state["step_size"] = tensor(0.0);
  state["param_groups.1.lr"] = tensor(-1.0);
  CHECK_ERROR(schedule.load_state_dict(state), "step_size is 0");
  CHECK_ERROR(schedule.load_state_dict(state), "in group 1, lr is -1");
  CHECK_ERROR(schedule.load_state_dict(ConstantLR(two_groups()).state_dict()), "'factor' is unexpected");
  check_same_state(schedule.state_dict(), before);
}

TEST_CASE("schedules refuse bad arguments") {
  const SGD o = two_groups();
  const ExponentialLR part(o, 0.5);
  CHECK_ERROR(StepLR(o, 0), "StepLR: step_size is 0, but must be at least 1");
  CHECK_ERROR(MultiStepLR(o, {3, -1}), "milestones.1 is -1");
  CHECK_ERROR(ExponentialLR(o, kNan), "gamma is nan");
  CHECK_ERROR(LinearLR(o, {.start_factor = 0}), "start_factor is 0, but must be above 0 and at most 1");
  CHECK_ERROR(CosineAnnealingLR(o, 0), "T_max is 0");
  CHECK_ERROR(CosineAnnealingWarmRestarts(o, 2, {.T_mult = 0}), "T_mult is 0");
  CHECK_ERROR(ReduceLROnPlateau(o, {.factor = 1}), "factor is 1, but must be at least 0 and below 1");
  CHECK_ERROR(LambdaLR(o, nullptr), "the function is empty");
  CHECK_ERROR(LambdaLR(o, [](int64_t /*step*/) { return -1; }), "gives -1 at step 0");
  CHECK_ERROR(OneCycleLR(o, 1, {.epochs = 3}), "give total_steps");
  CHECK_ERROR(OneCycleLR(o, {1, 2, 3}, {.total_steps = 9}), "3 peak rates, but the optimizer has 2 groups");
  CHECK_ERROR(OneCycleLR(Adagrad({variable(1.0)}), 1, {.total_steps = 9}), "Adagrad has no momentum");
  CHECK_ERROR(SequentialLR(o, {part, part}, {}), "2 schedules need 1 milestones");
  CHECK_ERROR(SequentialLR(o, {part, part, part}, {5, 2}), "2 follows 5");
  CHECK_ERROR(SequentialLR(two_groups(), {part}, {}), "is on another optimizer");
  CHECK_ERROR(ChainedScheduler({}, o), "there are no schedules");
  CHECK(part.get_last_lr() == std::vector{1.0, 8.0});
}
