// Which parameters train, and how to find one that does not.
#include <gradus/nn/nn.h>
#include <gradus/optim/optim.h>

#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("a frozen module gets no gradients until it is thawed") {
  nn::Sequential model(nn::Linear(2, 2), nn::Linear(2, 1));
  model.to(device());
  for (const bool trains : {false, true}) {
    model[0].requires_grad_(trains);
    sum(model(ones({2}, here()))).backward();
    CHECK(model.at<nn::Linear>(0).bias.grad().defined() == trains);
    CHECK(model.at<nn::Linear>(1).bias.grad().defined());
  }
}

TEST_CASE("check_parameters lists the leaves that are not among the parameters") {
  struct Forgetful : nn::Layer {
    nn::Linear listed{3, 4};
    nn::Linear forgotten{4, 2};
    GRADUS_MEMBERS(listed)
    GRADUS_EXCLUDE(forgotten)
    Tensor forward(const Tensor& x) override { return forgotten(listed(x)); }
  } net;
  const Tensor loss = sum(net(ones({5, 3})));
  CHECK_ERROR(nn::check_parameters(loss, net.parameters()),
              "GRADUS_MEMBERS?\n  float32 [2, 4], input 1 of linear\n  float32 [2], input 2 of linear");
  CHECK_NOTHROW(nn::check_parameters(loss, nn::Sequential(net.listed, net.forgotten).parameters()));
  CHECK_ERROR(nn::check_parameters(loss.detach(), net.parameters()), "has no graph");
}

TEST_CASE("check_parameters finds a layer that was replaced after the optimizer was made") {
  nn::Sequential model(nn::Linear(3, 4), nn::Linear(4, 2));
  optim::SGD optimizer(model.parameters());
  model.at<nn::Linear>(1) = nn::Linear(4, 5);
  const Tensor loss = sum(model(ones({2, 3})));
  CHECK_ERROR(nn::check_parameters(loss, optimizer.parameters()), "float32 [5, 4], input 1 of linear");
  optimizer.add_param_group(model[1].parameters());
  CHECK_NOTHROW(nn::check_parameters(loss, optimizer.parameters()));
}
