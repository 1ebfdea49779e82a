// How to write an optimizer of one's own:
//
//   optim::Custom sign_sgd("SignSGD", parameters, {{"lr", 0.01}}, {}, [](const optim::Update& u) {
//     u.parameter() -= u.option("lr") * sign(u.grad());
//   });
#pragma once

#include <gradus/optim/optimizer.h>

namespace gradus {
namespace detail {
struct ParameterState;
struct UpdateEach;
}  // namespace detail

namespace optim {

/// What an optimizer's rule works with, for one parameter on one step. No graph is being recorded.
class Update {
 public:
  /// The parameter, which the rule changes in place. A 16-bit one comes as its float32 master, with
  /// a float32 gradient, and gets the rounded result afterwards.
  const Tensor& parameter() const { return parameter_; }
  /// Its gradient, which is defined.
  Tensor grad() const { return parameter().grad(); }
  /// How many steps have found the parameter with a gradient, this one included.
  int64_t step() const;
  /// An option of the parameter's group.
  double option(const std::string& name) const;
  /// A state tensor like `parameter()`, which the rule changes in place. It starts as zeros.
  const Tensor& buffer(const std::string& name) const;

 private:
  friend struct detail::UpdateEach;

  Update(const detail::UpdateEach& owner, const detail::GroupOptions& options, detail::ParameterState& state);

  const detail::UpdateEach& owner_;
  const detail::GroupOptions& options_;
  detail::ParameterState& state_;
  Tensor parameter_;
};

/// An optimizer made from a rule. It has groups and a state_dict, and takes schedules, like any other.
class Custom : public Optimizer {
 public:
  /// Numbers by name, each finite and at least 0. Schedules need one that is named "lr".
  using Options = detail::NamedOptions;

  /// `buffers` names the state tensors that `rule` keeps for each parameter.
  Custom(const std::string& name, const std::vector<Tensor>& parameters, const Options& options,
         const std::vector<std::string>& buffers, std::function<void(const Update&)> rule);

  /// Adds parameters with options of their own. One that is left out is as the constructor got it.
  void add_param_group(const std::vector<Tensor>& parameters, const Options& options = {});
};

}  // namespace optim
}  // namespace gradus
