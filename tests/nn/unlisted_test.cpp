#include <gradus/nn/nn.h>
#include <gradus/optim/optim.h>

#include "support/state.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

Tensor leaf() { return ones({2}, {.requires_grad = true}); }

template <class Base = nn::Layer>
struct WithBody : Base {
  nn::Linear body{2, 2};
  GRADUS_MEMBERS(body)
};

// Leaves out a member that `make` gives, and that `use(member, x)` uses.
template <auto make, auto use>
struct Forgets : nn::Layer {
  nn::Linear body{2, 2};
  decltype(make()) forgotten = make();
  GRADUS_MEMBERS(body)
  Tensor forward(const Tensor& x) override { return use(forgotten, body(x)); }
};

// The same in a class that has no macro of its own.
template <auto make, auto use>
struct Adds : WithBody<> {
  decltype(make()) forgotten = make();
  Tensor forward(const Tensor& x) override { return use(forgotten, body(x)); }
};

template <auto make, auto use>
struct ListsNothing : nn::Layer {
  decltype(make()) forgotten = make();
  Tensor forward(const Tensor& x) override { return use(forgotten, x); }
};

template <class L>
void check_refused(const char* what) {
  L layer;
  CHECK_ERROR(layer(ones({2})), what);
  CHECK_ERROR(layer(ones({2})), "GRADUS_MEMBERS leaves out");
  const NoGrad no_grad;
  nn::Sequential nested{L()};
  CHECK_ERROR((nested.eval(), nested(ones({2}))), what);
}

template <auto make, auto use>
void check_found(const char* what) {
  check_refused<Forgets<make, use>>(what);
  check_refused<Adds<make, use>>(what);
  check_refused<ListsNothing<make, use>>(what);
}

nn::Linear new_linear() { return {2, 2}; }
nn::Dropout new_dropout() { return nn::Dropout(); }
nn::Sequential new_dropping() { return {nn::ReLU(), nn::Dropout()}; }
nn::Buffer new_buffer() { return zeros({2}); }
std::vector<nn::Linear> new_list() { return {new_linear()}; }
std::vector<Tensor> new_leaves() { return {leaf()}; }
std::optional<nn::Linear> new_optional() { return new_linear(); }
std::unique_ptr<nn::Layer> new_unique() { return std::make_unique<nn::Linear>(2, 2); }
std::shared_ptr<nn::Layer> new_shared() { return std::make_shared<nn::Linear>(2, 2); }

constexpr auto kCall = [](auto& layer, const Tensor& x) { return layer(x); };
constexpr auto kCallHeld = [](auto& held, const Tensor& x) { return (*held)(x); };
constexpr auto kCallFirst = [](auto& list, const Tensor& x) { return list[0](x); };
constexpr auto kAdd = [](const Tensor& term, const Tensor& x) { return x + term; };
constexpr auto kAddFirst = [](auto& terms, const Tensor& x) { return x + terms[0]; };
constexpr auto kIgnore = [](auto& /*member*/, const Tensor& x) { return x; };

}  // namespace

TEST_CASE("a member that is not listed is an error at the first call") {
  check_found<new_linear, kCall>("has a submodule (Linear) that");
  check_found<new_dropout, kCall>("has a submodule (Dropout) that");
  check_found<leaf, kAdd>("has a parameter [2] that");
  check_found<new_buffer, kAdd>("has a buffer");
  check_found<new_list, kCallFirst>("has a submodule (Linear) that");
  check_found<new_leaves, kAddFirst>("has a parameter [2] that");
  check_found<new_optional, kCallHeld>("has a submodule (Linear) that");
  check_found<new_unique, kCallHeld>("has a submodule (Linear) that");
  check_found<new_shared, kCallHeld>("has a submodule (Linear) that");
}

TEST_CASE("a layer or a buffer that is not listed is found even if no call uses it") {
  check_refused<Forgets<new_linear, kIgnore>>("Forgets has a submodule (Linear)");
  check_refused<Forgets<new_list, kIgnore>>("Forgets has a submodule (Linear)");
  check_refused<Forgets<new_buffer, kIgnore>>("Forgets has a buffer [2]");
  CHECK_ERROR((Forgets<new_optional, kIgnore>().parameters()), "Forgets has a submodule (Linear)");
}

TEST_CASE("a parameter that only training uses is found after a first call in evaluation") {
  struct Noisy : nn::Layer {
    Tensor noise = leaf();
    Tensor forward(const Tensor& x) override { return is_training() ? x + noise : x; }
  } layer;
  layer.eval();
  layer(ones({2}));
  layer.train();
  CHECK_ERROR(layer(ones({2})), "Noisy has a parameter [2]");
}

TEST_CASE("what an adapter adds to a layer that has been used must be listed too") {
  struct Adapter : nn::Linear {
    explicit Adapter(const nn::Linear& base) : nn::Linear(base) {}
    Tensor forward(const Tensor& x) override { return nn::Linear::forward(x) * gain; }
    Tensor gain = leaf();
  };
  nn::Linear base(2, 2);
  base(ones({2}));
  CHECK_ERROR(Adapter{base}(ones({2})), "Adapter has a parameter [2]");
}

TEST_CASE("a module that is no layer is checked by its methods") {
  struct Stack : nn::Module {
    Stack() { layers.emplace_back(2, 2); }
    std::vector<nn::Linear> layers;
    GRADUS_MEMBERS()
  };
  struct Late : nn::Module {
    GRADUS_MEMBERS()
    nn::Buffer undefined;
  };
  struct Bare : nn::Module {
    nn::Linear layer{2, 2};
  };
  struct Outer : nn::Module {
    Bare inner;
    GRADUS_MEMBERS(inner)
  };
  CHECK_ERROR(Stack().parameters(), "Stack has a submodule (Linear)");
  CHECK_ERROR(Late().state_dict(), "Late has a buffer");
  CHECK_ERROR(Bare().state_dict(), "Bare has no GRADUS_MEMBERS");
  CHECK_ERROR(Outer().eval(), "Bare has a submodule (Linear)");
}

TEST_CASE("a layer with no state and no use for its mode need not be listed") {
  struct Plain : WithBody<> {
    nn::ReLU relu;
    nn::MaxPool2d pool{2};
    std::vector<nn::Flatten> flatten{nn::Flatten(0)};
    nn::Sequential all{body, nn::Tanh(), nn::Lambda([](const Tensor& x) { return -x; })};
    GRADUS_MEMBERS()
    Tensor forward(const Tensor& x) override { return flatten[0](relu(all(x))); }
  } plain;
  CHECK(plain(ones({2})).numel() == 2);
  CHECK(names_of(plain.state_dict()) == "body.bias body.weight");
  check_refused<Forgets<new_dropping, kCall>>("has a submodule (Sequential)");
}

TEST_CASE("a parameter that a module which is no layer leaves out is found") {
  struct Inner : nn::Module {
    Tensor position = leaf();
    GRADUS_MEMBERS()
  };
  struct Outer : nn::Layer {
    Inner inner;
    GRADUS_MEMBERS(inner)
    Tensor forward(const Tensor& x) override { return x + inner.position; }
  };
  CHECK_ERROR(Inner().parameters(), "Inner has a parameter [2]");
  check_refused<Outer>("Inner has a parameter [2]");
  Outer outer;
  const Tensor also_held = outer.inner.position;
  CHECK_ERROR(outer(ones({2})), "Inner has a parameter [2]");
}

TEST_CASE("a leaf that a call has cached is no parameter of a copy") {
  struct Probing : nn::Layer {
    Tensor probe;
    GRADUS_MEMBERS()
    Tensor forward(const Tensor& x) override { return (probe = x.detach().requires_grad_()) * 2; }
  } layer;
  layer(ones({2}));
  Probing copy = layer;
  CHECK(copy.parameters().empty());
  CHECK_NOTHROW(copy(ones({2})));
}

TEST_CASE("a shared layer must be listed by its only owner") {
  struct Holder : WithBody<> {
    explicit Holder(std::shared_ptr<nn::Layer> layer) : held(std::move(layer)) {}
    std::shared_ptr<nn::Layer> held;
    GRADUS_MEMBERS()
    Tensor forward(const Tensor& x) override { return (*held)(x); }
  };
  CHECK_ERROR(Holder{new_shared()}(ones({2})), "Holder has a submodule (Linear)");
  CHECK_ERROR(Holder{new_unique()}.parameters(), "Holder has a submodule (Linear)");
  const auto outside = new_shared();
  CHECK_NOTHROW(Holder{outside}(ones({2})));
}

TEST_CASE("a layer that a Lambda has captured must be frozen or looked after") {
  const auto capturing = [](nn::Linear layer) {
    return nn::Sequential(nn::Lambda([layer](const Tensor& x) mutable { return layer(x); }));
  };
  nn::Sequential only_owner = capturing(new_linear());
  CHECK_ERROR(only_owner.parameters(), "a Lambda has captured a Linear");
  nn::Linear layer = new_linear();
  nn::Sequential model = capturing(layer);
  CHECK_ERROR(model(ones({2})), "a Lambda has captured a Linear");
  const optim::SGD optimizer(layer.parameters());
  CHECK_NOTHROW(model(ones({2})));
  nn::Linear frozen = new_linear();
  frozen.requires_grad_(false);
  nn::Sequential fixed = capturing(std::move(frozen));
  CHECK_NOTHROW(fixed(ones({2})));
}

TEST_CASE("GRADUS_EXCLUDE leaves members out on purpose") {
  struct Student : WithBody<> {
    nn::Linear teacher{2, 2};
    Tensor probe = leaf();
    std::function<Tensor(const Tensor&)> captured = nn::Linear(2, 2);
    GRADUS_EXCLUDE(teacher, probe, captured)
    Tensor forward(const Tensor& x) override { return body(x) + teacher(x) + probe + captured(x); }
  };
  nn::Sequential model{Student()};
  model(ones({2}));
  model.eval();
  CHECK(names_of(model.state_dict()) == "0.body.bias 0.body.weight");
  CHECK(model.at<Student>(0).teacher.is_training());
}

TEST_CASE("inputs, caches, constants, temporaries and other models raise no alarm") {
  struct Honest : nn::Layer {
    explicit Honest(nn::Layer& outside) : older(outside) {}

    Tensor forward(const Tensor& x) override {
      last_input = x;
      last_output = nn::Tanh()(all(x) + twice(x) + older(x) + (*younger)(x) + *offset) * constant;
      const Tensor inner = x.detach().requires_grad_();
      return grad(sum(last_output * inner), {x, inner}, {.create_graph = true})[0];
    }

    nn::Layer& older;
    nn::Layer* younger = nullptr;
    const Tensor* offset = nullptr;
    nn::Linear first{2, 2};
    nn::Sequential all{first};
    nn::Lambda twice{[inner = nn::Linear(2, 2)](const Tensor& x) mutable { return inner(x); }};
    Tensor constant = ones({2});
    Tensor last_input;
    Tensor last_output;
    GRADUS_MEMBERS(all, twice)
  };
  struct Slope : nn::Layer {
    Tensor forward(const Tensor& x) override { return grad(sum(x * x), {x}, {.create_graph = true})[0]; }
  };
  nn::Linear older(2, 2);
  const Tensor offset = leaf();
  Honest layer(older);
  const auto younger = std::make_unique<nn::Linear>(2, 2);
  younger->requires_grad_(false);
  layer.younger = younger.get();
  layer.offset = &offset;
  layer.twice = nn::Lambda([&](const Tensor& x) { return older(x); });
  CHECK_NOTHROW(layer(leaf()));
  CHECK(layer.parameters().size() == 2);
  Slope slope;
  CHECK_NOTHROW(slope(leaf()));
}

TEST_CASE("a class without the macro may call a model that it is pointed to later") {
  struct Pointing : nn::Layer {
    nn::Layer* other = nullptr;
    Tensor forward(const Tensor& x) override { return (*other)(x); }
  };
  // The sanitizer would move the variables off the stack.
  [&]() __attribute__((no_sanitize("address"))) {
    std::pair<Pointing, nn::Tanh> both;
    both.first.other = &both.second;
    CHECK_NOTHROW(both.first(ones({2})));
  }
  ();
}

TEST_CASE("a module may be used by its own members' initialisers, and is not copied if it has a destructor") {
  struct Agent : nn::Module {
    nn::Linear policy{2, 2};
    GRADUS_MEMBERS(policy)
    optim::Adam optimizer{parameters()};
    TensorMap best = state_dict();
  };
  struct Counted : nn::Layer {
    explicit Counted(int& count) : destroyed(count) {}
    ~Counted() override { ++destroyed; }
    Tensor forward(const Tensor& x) override { return x; }
    int& destroyed;
    GRADUS_MEMBERS()
  };
  Agent agent;
  agent.policy(ones({2}));
  CHECK(agent.state_dict().size() == agent.best.size());
  int destroyed = 0;
  Counted{destroyed}(ones({1}));
  CHECK(destroyed == 1);
}
