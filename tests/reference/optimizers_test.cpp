// Written by generate.py from groups/optimizers.py. Do not edit.
#include "reference/check_training.h"

namespace gradus::testing {

TEST_SUITE_BEGIN("optimizers");

TEST_CASE("optim.SGD(parameters, lr=0.003)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003, momentum=0.9, dampening=0.1, weight_decay=0.1)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer =
        optim::SGD(parameters, {.lr = 0.003, .momentum = 0.9, .dampening = 0.1, .weight_decay = 0.1});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003, momentum=0.9, nesterov=True)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003, .momentum = 0.9, .nesterov = true});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.Adam(parameters, lr=0.003)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::Adam(parameters, {.lr = 0.003});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.Adam(parameters, lr=0.003, betas=(0.8, 0.9), eps=0.001, weight_decay=0.1, amsgrad=True)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::Adam(
        parameters, {.lr = 0.003, .betas = {0.8, 0.9}, .eps = 0.001, .weight_decay = 0.1, .amsgrad = true});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.AdamW(parameters, lr=0.003)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::AdamW(parameters, {.lr = 0.003});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.RMSprop(parameters, lr=0.003)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::RMSprop(parameters, {.lr = 0.003});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.RMSprop(parameters, lr=0.003, weight_decay=0.1, momentum=0.5, centered=True)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer =
        optim::RMSprop(parameters, {.lr = 0.003, .weight_decay = 0.1, .momentum = 0.5, .centered = true});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.RMSprop(parameters, lr=0.003, alpha=0.5, eps=0.1)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::RMSprop(parameters, {.lr = 0.003, .alpha = 0.5, .eps = 0.1});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.Adagrad(parameters, lr=0.03)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::Adagrad(parameters, {.lr = 0.03});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE(
    "optim.Adagrad(parameters, lr_decay=0.2, weight_decay=0.1, initial_accumulator_value=2.0, eps=0.1)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::Adagrad(
        parameters, {.lr_decay = 0.2, .weight_decay = 0.1, .initial_accumulator_value = 2.0, .eps = 0.1});
    check_optimizer(c, parameters, optimizer, [] {});
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.StepLR(optimizer, 4, gamma=0.5)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::StepLR(optimizer, 4, {.gamma = 0.5});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.MultiStepLR(optimizer, (2, 7))") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::MultiStepLR(optimizer, {2, 7});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.ExponentialLR(optimizer, 0.8)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::ExponentialLR(optimizer, 0.8);
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.MultiStepLR(optimizer, (0, 3, 3), gamma=0.7)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::MultiStepLR(optimizer, {0, 3, 3}, {.gamma = 0.7});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.ConstantLR(optimizer)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::ConstantLR(optimizer);
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.CosineAnnealingLR(optimizer, 12, eta_min=0.001)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::CosineAnnealingLR(optimizer, 12, {.eta_min = 0.001});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.CosineAnnealingLR(optimizer, 3, eta_min=0.001)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::CosineAnnealingLR(optimizer, 3, {.eta_min = 0.001});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.CosineAnnealingWarmRestarts(optimizer, 5)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::CosineAnnealingWarmRestarts(optimizer, 5);
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE(
    "optim.SGD(parameters, lr=0.003) optim.CosineAnnealingWarmRestarts(optimizer, 2, T_mult=2, "
    "eta_min=0.001)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::CosineAnnealingWarmRestarts(optimizer, 2, {.T_mult = 2, .eta_min = 0.001});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.LinearLR(optimizer, start_factor=0.1, total_iters=6)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::LinearLR(optimizer, {.start_factor = 0.1, .total_iters = 6});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.LinearLR(optimizer, start_factor=1.0, end_factor=0.0)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::LinearLR(optimizer, {.start_factor = 1.0, .end_factor = 0.0});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.PolynomialLR(optimizer, total_iters=9, power=2.0)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::PolynomialLR(optimizer, {.total_iters = 9, .power = 2.0});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE(
    "optim.SGD(parameters, lr=0.003) optim.OneCycleLR(optimizer, 0.005, total_steps=13, "
    "cycle_momentum=False)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::OneCycleLR(optimizer, 0.005, {.total_steps = 13, .cycle_momentum = false});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE(
    "optim.SGD(parameters, lr=0.003) optim.SequentialLR(optimizer, [optim.LinearLR(optimizer, "
    "start_factor=0.1, total_iters=3), optim.CosineAnnealingLR(optimizer, 9)], [3])") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::SequentialLR(optimizer,
                                        {optim::LinearLR(optimizer, {.start_factor = 0.1, .total_iters = 3}),
                                         optim::CosineAnnealingLR(optimizer, 9)},
                                        {3});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE(
    "optim.SGD(parameters, lr=0.003) optim.SequentialLR(optimizer, [optim.ExponentialLR(optimizer, 0.5), "
    "optim.LinearLR(optimizer, start_factor=0.1, total_iters=3), optim.StepLR(optimizer, 2)], [2, 7])") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::SequentialLR(
        optimizer,
        {optim::ExponentialLR(optimizer, 0.5),
         optim::LinearLR(optimizer, {.start_factor = 0.1, .total_iters = 3}), optim::StepLR(optimizer, 2)},
        {2, 7});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE(
    "optim.SGD(parameters, lr=0.003) optim.ChainedScheduler([optim.LinearLR(optimizer, start_factor=0.1, "
    "total_iters=3), optim.ExponentialLR(optimizer, 0.9)], optimizer)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule =
        optim::ChainedScheduler({optim::LinearLR(optimizer, {.start_factor = 0.1, .total_iters = 3}),
                                 optim::ExponentialLR(optimizer, 0.9)},
                                optimizer);
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE("optim.SGD(parameters, lr=0.003) optim.OneCycleLR(optimizer, 0.002, epochs=3, steps_per_epoch=4)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::SGD(parameters, {.lr = 0.003});
    auto schedule = optim::OneCycleLR(optimizer, 0.002, {.epochs = 3, .steps_per_epoch = 4});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_CASE(
    "optim.Adam(parameters) optim.OneCycleLR(optimizer, 0.05, total_steps=13, anneal_strategy='linear', "
    "div_factor=5.0, final_div_factor=2.0, three_phase=True)") {
  for_each_variant([](const Case& c) {
    const auto parameters = parameters_of(c);
    auto optimizer = optim::Adam(parameters);
    auto schedule = optim::OneCycleLR(optimizer, 0.05,
                                      {.total_steps = 13,
                                       .anneal_strategy = optim::AnnealStrategy::Linear,
                                       .div_factor = 5.0,
                                       .final_div_factor = 2.0,
                                       .three_phase = true});
    check_optimizer(c, parameters, optimizer, [&] { schedule.step(); });
  });
}

TEST_SUITE_END();

}  // namespace gradus::testing
