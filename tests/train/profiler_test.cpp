#include <gradus/autograd/observer.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <optional>
#include <thread>

#include "job.h"
#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

// Such as "exp 2/1 sum 1/1", with the calls forward and backward.
std::string calls_of(const std::vector<train::ProfileEntry>& entries) {
  std::map<std::string, std::string> sorted;
  for (const auto& entry : entries)
    sorted[entry.name] = std::to_string(entry.calls) + '/' + std::to_string(entry.backward_calls);
  std::string text;
  for (const auto& [name, calls] : sorted) text.append(text.empty() ? "" : " ").append(name + ' ' + calls);
  return text;
}

double seconds_of(const train::Profiler& profiler, const std::string& name) {
  const auto ops = profiler.ops();
  return std::ranges::find(ops, name, &train::ProfileEntry::name)->seconds;
}

// Lists the outermost scopes, and counts the work that is done outside them.
struct Bystander final : detail::Observer {
  explicit Bystander(Tensor written) : target(std::move(written)) { begin_idling(); }

  void scope_began(detail::ScopeKind /*kind*/, std::string_view name) noexcept override {
    if (depth++ > 0) return;
    names.append(name);
    end_idling();
  }
  void scope_ended() noexcept override {
    if (--depth == 0) begin_idling();
  }
  void op_ran(const char* /*op*/, OpInputs /*inputs*/, const Tensor& /*output*/) override {
    strays += depth == 0;
  }

  // A kernel fills new memory or writes to the target.
  std::pair<int64_t, uint64_t> traces() const {
    return {(target.device().is_cpu() ? cpu::memory_stats() : cuda::memory_stats()).peak_allocated_bytes,
            detail::array_of(target).storage().version()};
  }
  void begin_idling() {
    target.device().is_cpu() ? cpu::empty_cache() : cuda::empty_cache();
    before = traces();
  }
  void end_idling() { strays += traces() != before; }

  Tensor target;
  std::pair<int64_t, uint64_t> before;
  std::string names;
  int depth = 0;
  int strays = 0;
};

}  // namespace

TEST_CASE("the profiler counts each op of its thread, and charges a closure's ops to the closure") {
  const Tensor x = variable({1, 2});
  sin(x);
  const train::Profiler profiler;
  exp(x.detach());
  sum(exp(x)).backward();
  std::thread([&] { cos(x); }).join();
  CHECK(calls_of(profiler.ops()) == "detach 1/0 exp 2/1 sum 1/1");
  CHECK_ERROR(static_cast<void>(train::Profiler()), "this thread already has one");

  const auto failing = [](Backward&) { throw Error("no"); };
  CHECK_ERROR(record("own", ones({}, here()), {x}, failing).backward(), "no");
  exp(x);
  CHECK(calls_of(profiler.ops()) == "detach 1/0 exp 3/1 own 1/0 sum 1/1");
}

TEST_CASE("each op is one scope, under its own name, around all of its work") {
  const Tensor x = randn({8, 8}, here()).requires_grad_();
  const Tensor image = x.view({1, 1, 8, 8}).transpose(2, 3);
  const Tensor mask = x > 0;
  const Tensor labels = arange(8, here());
  const Tensor places = labels.expand({8, 8});
  Tensor target;
#define OP(name, ...)                             \
  {                                               \
    name, [&] { static_cast<void>(__VA_ARGS__); } \
  }
  const std::map<std::string, std::function<void()>> ops{
      OP("add", x + 1),
      OP("div", 1 / x),
      OP("pow", pow(x, 2)),
      OP("exp", exp(x)),
      OP("floor", floor(labels)),
      OP("remainder", labels % 2),
      OP("gelu", gelu(x)),
      OP("elu", elu(x)),
      OP("selu", selu(x)),
      OP("glu", glu(x, 1)),
      OP("leaky_relu", leaky_relu(x)),
      OP("lt", lt(x, 0)),
      OP("where", where(mask, x, 0)),
      OP("masked_fill", masked_fill(x, mask, 0)),
      OP("logical_and", logical_and(x, x)),
      OP("any", any(x, 0)),
      OP("isclose", isclose(x, x)),
      OP("nan_to_num", nan_to_num(x)),
      OP("randn", randn({8, 8}, here())),
      OP("randperm", randperm(99, here())),
      OP("dropout", dropout(x, 0.5)),
      OP("clone", x.clone()),
      OP("to", x.to(DType::Float16)),
      OP("to_vector", x.to_vector<double>()),
      OP("contiguous", image.contiguous()),
      OP("flatten", flatten(image)),
      OP("transpose", x.t()),
      OP("select", select(x, 0, 1)),
      OP("unbind", unbind(x)),
      OP("chunk", chunk(x, 2)),
      OP("cat", cat({x, x})),
      OP("pad", pad(x, {1, 1})),
      OP("roll", roll(x, 1, 0)),
      OP("tril", tril(x)),
      OP("index", index(x, {labels})),
      OP("index_put", index_put(x, {labels}, 0)),
      OP("gather", gather(x, 0, places)),
      OP("index_add", index_add(x, 0, labels, x)),
      OP("one_hot", one_hot(labels, 8)),
      OP("embedding", embedding(labels, x)),
      OP("sort", sort(x)),
      OP("topk", topk(x, 2)),
      OP("nonzero", nonzero(mask)),
      OP("sum", sum(x, 0)),
      OP("max", max(x, 0)),
      OP("argmax", argmax(x, 0)),
      OP("logsumexp", logsumexp(x, 0)),
      OP("var", var(x, 0)),
      OP("norm", norm(x)),
      OP("cumprod", cumprod(x, 0)),
      OP("softmax", softmax(x, 1)),
      OP("matmul", matmul(x, x)),
      OP("linear", linear(x, x)),
      OP("einsum", einsum("ij,jk", {x, x})),
      OP("conv2d", conv2d(image, image)),
      OP("max_pool2d", max_pool2d(image, 2)),
      OP("adaptive_avg_pool2d", adaptive_avg_pool2d(image, 2)),
      OP("layer_norm", layer_norm(x, {8})),
      OP("group_norm", group_norm(image, 1)),
      OP("scaled_dot_product_attention", scaled_dot_product_attention(image, image, image)),
      OP("cross_entropy", cross_entropy(x, labels)),
      OP("l1_loss", l1_loss(x, x)),
      OP("+=", target += target),
      OP("-=", target -= x),
      OP("clamp_", target.clamp_(0, 1)),
      OP("exp_", target.exp_()),
      OP("zero_", target.zero_()),
      OP("copy_", target.copy_(x)),
      OP("index_add_", target.index_add_(0, labels, x)),
      OP("index_put_", target.index_put_({mask}, 0)),
  };
#undef OP
  for (const bool records : {true, false})
    for (const auto& op : ops) {
      INFO(op.first, records ? " in the graph" : "");
      const GradMode mode(records);
      target = x.clone();
      const train::Profiler profiler;
      Bystander bystander(target);
      op.second();
      bystander.end_idling();
      CHECK(bystander.names == op.first);
      CHECK(bystander.depth == 0);
      CHECK(bystander.strays == 0);
      CHECK(calls_of(profiler.ops()) == op.first + " 1/0");
    }
}

TEST_CASE("an assignment has a row, beside that of its subscripts") {
  const Tensor x = zeros({4, 4}, here());
  const Tensor rows = integers({0, 2});
  const train::Profiler profiler;
  x[rows] = 1;
  x[rows] *= 2;
  CHECK(calls_of(profiler.ops()) == "*= 1/0 index 2/0 x[...] = 2/0");
}

TEST_CASE("a composed op, or one of several outputs, is one call backward too") {
  const Tensor x = variable({1, 2});
  const train::Profiler profiler;
  const std::vector<Tensor> parts = unbind(x);
  l1_loss(parts[0], parts[1]).backward();
  CHECK(calls_of(profiler.ops()) == "l1_loss 1/1 unbind 1/1");
}

TEST_CASE("a user's op gets its own work, and with a scope that of the ops it calls") {
  const Tensor x = variable({1, 2});
  const Tensor values = x.detach();
  const auto pass_on = [](Backward& b) { b.give(0, b.grad(0)); };
  const train::Profiler profiler;
  const auto work = [&] {
    const double start = profiler.elapsed();
    double end = start;
    while (end == start) end = profiler.elapsed();
    return end - start;
  };

  const std::vector<Tensor> outputs{empty_like(x), empty_like(x)};
  const double plain_work = work();
  record("plain", outputs, {x}, pass_on);
  work();
  double scoped_work = 0;
  const Tensor y = [&] {
    const OpScope scope("scoped");
    scoped_work = work();
    return record("scoped", sin(values), {x}, pass_on);
  }();
  sum(y).backward();  // which copies the gradient into the leaf

  CHECK(calls_of(profiler.ops()) == "clone 1/0 plain 1/0 scoped 1/1 sum 1/1");
  CHECK(seconds_of(profiler, "plain") >= plain_work);
  CHECK(seconds_of(profiler, "scoped") >= scoped_work);
  double in_rows = 0;
  for (const train::ProfileEntry& op : profiler.ops()) in_rows += op.seconds + op.backward_seconds;
  CHECK(in_rows <= profiler.elapsed());
}

TEST_CASE("scopes stay balanced through errors, and around observers that come and go") {
  const Tensor x = ones({2, 3}, here());
  const Bystander bystander(x);
  std::optional<train::Profiler> profiler;
  {
    const ProfileScope older("older");
    profiler.emplace();
    CHECK_ERROR(x + x.t(), "add");
    CHECK_ERROR(l1_loss(x, x.t()), "differ in shape");
  }
  exp(x);
  CHECK(calls_of(profiler->ops()) == "add 1/0 exp 1/0 l1_loss 1/0 transpose 2/0");
  CHECK(profiler->scopes().empty());
  {
    const ProfileScope outliving("outliving");
    profiler.reset();
  }
  CHECK(bystander.depth == 0);
}

TEST_CASE("the table and the trace show ops and scopes, whose names stay text") {
  const TemporaryFolder folder;
  Job job(1);
  const train::Profiler profiler;
  {
    const ProfileScope scope("a \"b\"\\\n");
    job.fit({.verbose = false});
  }
  CHECK(calls_of(profiler.scopes()) == "DataLoader 10/0 Optimizer::step 6/0 a \"b\"\\\n 1/0");
  CHECK(profiler.scopes()[0].seconds > profiler.ops()[0].seconds + profiler.ops()[0].backward_seconds);
  const std::string table = to_string(profiler);
  for (const std::string start : {"\nlinear  ", "\n(outside ops)  ", "\na \"b\"\\\\n  "})
    CHECK_MESSAGE(table.find(start) != std::string::npos, table);

  profiler.export_chrome_trace(folder / "trace.json");
  std::map<std::string, int> counts;
  const auto events = nlohmann::json::parse(read_file(folder / "trace.json")).at("traceEvents");
  const double end = events.back().at("ts").get<double>() + events.back().at("dur").get<double>();
  for (const auto& event : events) {
    ++counts[event.at("name")];
    CHECK(event.at("ts").get<double>() <= end);
  }
  CHECK(counts["linear"] == 16);
  CHECK(counts["linear backward"] == 12);
  CHECK(events.back().at("name") == "a \"b\"\\\\n");
  CHECK_ERROR(profiler.export_chrome_trace(folder / "missing/trace.json"), "cannot create a file");
}
