// What a new parameter group inherits.
#include "optim/each_optimizer.h"

using namespace gradus;
using namespace gradus::optim;
using namespace gradus::testing;

namespace {

// The options of a group, as its state holds them.
std::map<std::string, double> options_of(const Optimizer& optimizer, int group) {
  const std::string prefix = "param_groups." + std::to_string(group) + '.';
  std::map<std::string, double> options;
  for (const auto& [key, value] : optimizer.state_dict())
    if (key.starts_with(prefix) && value.dim() == 0)
      options[key.substr(prefix.size())] = value.item<double>();
  return options;
}

// No field of `unusual` has its default, and `usual` gives every field its default.
template <class Kind, class Options>
void check_inheritance(const Options& unusual, const Options& usual) {
  Kind optimizer({variable(1.0)}, unusual);
  optimizer.add_param_group({variable(1.0)});
  optimizer.add_param_group({variable(1.0)}, {.weight_decay = 0});
  optimizer.add_param_group({variable(1.0)}, Options{.weight_decay = 0});
  optimizer.add_param_group({variable(1.0)}, usual);
  auto expected = options_of(optimizer, 0);
  CHECK(options_of(optimizer, 1) == expected);
  expected["weight_decay"] = 0;
  CHECK(options_of(optimizer, 2) == expected);
  CHECK(options_of(optimizer, 3) == expected);
  CHECK(options_of(optimizer, 4) == options_of(Kind({variable(1.0)}), 0));
}

}  // namespace

TEST_CASE("a group inherits each option that it leaves out, and keeps each that it gives") {
  check_inheritance<SGD, SGDOptions>({0.1, 0.2, 0, 0.4, true}, {1e-3, 0, 0, 0, false});
  check_inheritance<SGD, SGDOptions>({0.1, 0.2, 0.3, 0.4, false}, {1e-3, 0, 0, 0, false});
  check_inheritance<Adam, AdamOptions>({0.1, {0.2, 0.3}, 0.4, 0.5, true},
                                       {1e-3, {0.9, 0.999}, 1e-8, 0, false});
  check_inheritance<AdamW, AdamWOptions>({0.1, {0.2, 0.3}, 0.4, 0.5, true},
                                         {1e-3, {0.9, 0.999}, 1e-8, 1e-2, false});
  check_inheritance<RMSprop, RMSpropOptions>({0.1, 0.2, 0.3, 0.4, 0.5, true},
                                             {1e-2, 0.99, 1e-8, 0, 0, false});
  check_inheritance<Adagrad, AdagradOptions>({0.1, 0.2, 0.3, 0.4, 0.5}, {1e-2, 0, 0, 0, 1e-10});

  Custom custom = heavy_ball({variable(1.0)}, 0.25);
  custom.add_param_group({variable(1.0)}, {{"momentum", 0}});
  CHECK(options_of(custom, 1) == std::map<std::string, double>{{"lr", 0.25}, {"momentum", 0}});
}

TEST_CASE("a group inherits from the constructor, whatever has changed the first group since") {
  SGD optimizer({variable(1.0)}, {.lr = 1, .momentum = 0.5});
  SGD copy = optimizer;
  optimizer.load_state_dict(SGD({variable(1.0)}, {.lr = 4, .momentum = 0.25}).state_dict());
  ExponentialLR schedule(optimizer, 0.5);
  schedule.step();
  copy.add_param_group({variable(1.0)});
  CHECK(optimizer.option("momentum", 1) == 0.5);
  schedule.step();
  CHECK(schedule.get_last_lr() == std::vector{1.0, 0.5});
}

TEST_CASE("the fields of options are read and written as numbers") {
  AdamOptions options;
  CHECK(options.lr * 2 == 2e-3);
  options.eps = 1e-8;
  options.betas.second = 0.5;
  options.weight_decay = 3;
  options.weight_decay *= 2;
  options.weight_decay /= 4;
  const std::pair<double, double> betas{0.25, 0.75};
  Adam optimizer({variable(1.0)}, {.lr = 1, .betas = betas, .eps = 1, .amsgrad = true});
  optimizer.add_param_group({variable(1.0)}, options);
  CHECK(
      options_of(optimizer, 1) ==
      std::map<std::string, double>{
          {"lr", 1}, {"beta1", 0.25}, {"beta2", 0.5}, {"eps", 1e-8}, {"weight_decay", 1.5}, {"amsgrad", 1}});
}

TEST_CASE("a group is judged with what it inherits, and one that is refused is not added") {
  SGD optimizer({variable(1.0)}, {.momentum = 0.9});
  optimizer.add_param_group({variable(1.0)}, {.nesterov = true});
  CHECK_ERROR(optimizer.add_param_group({variable(1.0)}, {.dampening = 0.1, .nesterov = true}),
              "nesterov needs");
  CHECK_ERROR(optimizer.add_param_group({variable(1.0)}, {.lr = kNan}), "SGD: lr is nan");
  CHECK(optimizer.num_groups() == 2);
}
