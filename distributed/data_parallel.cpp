#include <gradus/core/internal/check.h>
#include <gradus/distributed/data_parallel.h>
#include <gradus/distributed/internal/averager.h>
#include <gradus/nn/module/internal/tree.h>
#include <gradus/ops/creation.h>

#include <algorithm>
#include <set>
#include <sstream>

namespace gradus::distributed {
namespace {

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

// A tied buffer comes once. An expanded one cannot be written to, by us or by the model.
NamedTensors writable_buffers(const nn::Module& model) {
  NamedTensors buffers = detail::all_members(model).buffers;
  std::set<const void*> seen;
  std::erase_if(buffers, [&](const auto& entry) {
    return detail::array_of(entry.second).is_broadcast() ||
           !seen.insert(&detail::state_of(entry.second)).second;
  });
  return buffers;
}

std::vector<Tensor> without_names(const NamedTensors& named) {
  std::vector<Tensor> tensors(named.size());
  std::ranges::transform(named, tensors.begin(), &NamedTensors::value_type::second);
  return tensors;
}

std::string text_of_rank(const World& world, int64_t rank, const std::string& own) {
  std::vector<uint8_t> bytes(own.begin(), own.end());
  bytes.resize(world.broadcast(full({}, std::ssize(own)), rank).item<size_t>());
  bytes = world.broadcast(tensor(bytes), rank).to_vector<uint8_t>();
  return {bytes.begin(), bytes.end()};
}

void refuse_different_models(const World& world, const NamedTensors& tensors) {
  std::string own;
  for (const auto& [name, tensor] : tensors)
    own += fmt::format("'{}', {}{}\n", name, detail::described(detail::array_of(tensor)),
                       tensor.requires_grad() ? "" : ", not trained");
  const std::string first = text_of_rank(world, 0, own);
  const auto differs = world.all_gather(full({}, own != first)).to_vector<int64_t>();
  const auto odd = std::ranges::find(differs, 1) - differs.begin();
  if (odd == world.size()) return;

  std::istringstream firsts(first);
  std::istringstream others(text_of_rank(world, odd, own));
  const auto next = [](std::istream& lines) {
    std::string line;
    return std::getline(lines, line) ? line : "nothing more";
  };
  for (;;) {
    const std::string expected = next(firsts);
    const std::string found = next(others);
    GRADUS_CHECK(expected == found, "DataParallel: the models differ: where rank 0 has {}, rank {} has {}",
                 expected, odd, found);
  }
}

}  // namespace

DataParallel::DataParallel(nn::Module& model, const World& world, const DataParallelOptions& options) {
  GRADUS_CHECK(options.bucket_cap_mb >= 0, "DataParallel: bucket_cap_mb {} must not be negative",
               options.bucket_cap_mb);
  if (world.size() == 1) return;
  const NamedTensors buffers = writable_buffers(model);
  NamedTensors tensors = model.named_parameters();
  for (const auto& [name, parameter] : tensors)
    GRADUS_CHECK(parameter.is_leaf(), "DataParallel: the parameter '{}' is the result of an op", name);
  tensors.insert(tensors.end(), buffers.begin(), buffers.end());
  refuse_different_models(world, tensors);
  world.group_->direct().broadcast_all(without_names(tensors), 0);

  std::vector<Tensor> parameters = model.parameters();
  std::erase_if(parameters, [](const Tensor& parameter) { return !is_floating_point(parameter.dtype()); });
  averager_ = std::make_shared<detail::Averager>(
      world.group_, parameters, without_names(options.broadcast_buffers ? buffers : NamedTensors{}),
      options.bucket_cap_mb * (1 << 20));
  for (size_t i = 0; i < parameters.size(); ++i)
    GRADUS_CHECK(detail::subscribe(parameters[i], {averager_, i}),
                 "DataParallel: a parameter {} already belongs to another DataParallel",
                 parameters[i].shape());
}

DataParallel::NoSync DataParallel::no_sync() const { return NoSync(averager_); }

DataParallel::NoSync::NoSync(std::shared_ptr<detail::Averager> averager) : averager_(std::move(averager)) {
  if (averager_) ++averager_->pauses;
}

DataParallel::NoSync::~NoSync() {
  if (averager_) --averager_->pauses;
}

}  // namespace gradus::distributed
