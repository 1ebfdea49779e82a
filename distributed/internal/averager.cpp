#include <gradus/core/internal/check.h>
#include <gradus/distributed/internal/averager.h>
#include <gradus/kernels/arrays.h>
#include <gradus/ops/creation.h>

namespace gradus::detail {
namespace {

uint64_t version_of(const Tensor& tensor) { return array_of(tensor).storage().version(); }

// FNV-1a, which is the same on every host.
void mix(uint64_t& hash, int64_t number) { hash = (hash ^ static_cast<uint64_t>(number)) * 0x100000001B3; }

}  // namespace

Averager::Averager(std::shared_ptr<Group> group, std::vector<Tensor> parameters, std::vector<Tensor> buffers,
                   double bucket_bytes)
    : group_(std::move(group)),
      model_number_(group_->models++),
      parameters_(std::move(parameters)),
      buffers_(std::move(buffers)),
      bucket_bytes_(bucket_bytes) {
  for (const Tensor& buffer : buffers_) buffer_versions_.push_back(version_of(buffer));
}

// The buckets are laid out anew each time, since parameters may be frozen or moved between passes.
// Backward tends to reach them from the last to the first.
void Averager::begin_pass() {
  slots_.resize(parameters_.size());
  for (size_t i = parameters_.size(); i-- > 0;) {
    const Tensor& parameter = parameters_[i];
    if (!parameter.requires_grad()) continue;
    const DType dtype = compute_type(parameter.dtype());
    if (buckets_.empty() || buckets_.back().dtype != dtype || buckets_.back().device != parameter.device() ||
        static_cast<double>(buckets_.back().numel * element_size(dtype)) >= bucket_bytes_)
      buckets_.push_back({.dtype = dtype, .device = parameter.device()});
    Bucket& bucket = buckets_.back();
    slots_[i] = {.bucket = buckets_.size() - 1, .offset = bucket.numel};
    bucket.numel += parameter.numel();
    bucket.parameters.push_back(i);
    ++bucket.waiting;
  }
  if (group_->gradients_user == nullptr) take_channel();
}

void Averager::take_channel() {
  uint64_t layout = buffers_.size();
  for (const Bucket& bucket : buckets_) {
    mix(layout, static_cast<int64_t>(bucket.dtype) * 2 + (bucket.device.is_cpu() ? 0 : 1));
    for (const size_t i : bucket.parameters) {
      mix(layout, static_cast<int64_t>(i));
      for (const int64_t dim : array_of(parameters_[i]).memory_order())
        if (parameters_[i].size(dim) > 1) mix(layout, dim);
    }
  }
  group_->agree(fmt::format("backward of model {}, whose trained parameters have the layout {:016x}",
                            model_number_, layout));
  group_->gradients_user = this;
}

// It has the parameter's layout, so that it can serve as its gradient.
Array Averager::slot_of(size_t parameter) const {
  const Array& model = array_of(parameters_[parameter]);
  const Slot& slot = slots_[parameter];
  return buckets_[slot.bucket].values.view(model.shape(), dense_strides(model.shape(), model.memory_order()),
                                           slot.offset);
}

void Averager::send(Bucket& bucket) {
  bucket.values = kernels::empty(bucket.numel, bucket.dtype, bucket.device);
  const Scalar share = 1.0 / static_cast<double>(group_->size());
  for (const size_t i : bucket.parameters) {
    const Tensor grad = parameters_[i].grad();
    if (!grad.defined()) {
      kernels::filled(slot_of(i), 0);
      continue;
    }
    GRADUS_CHECK(!grad.requires_grad(),
                 "DataParallel: an average would cut the graph of a gradient; use grad(), or no_sync(), with "
                 "create_graph");
    kernels::map(kernels::Formula::Mul, {array_of(grad), share}, slot_of(i));
  }
  group_->gradients().all_reduce(bucket.values, ReduceOp::Sum);
}

void Averager::gradient_added(size_t parameter) {
  if (pauses > 0) return;
  if (slots_.empty()) begin_pass();
  Slot& slot = slots_[parameter];
  GRADUS_CHECK(slot.bucket != SIZE_MAX, "DataParallel: a parameter was unfrozen in the middle of backward");
  if (!std::exchange(slot.is_filled, true)) --buckets_[slot.bucket].waiting;
  if (slot.bucket < buckets_sent_) buckets_[slot.bucket].is_stale = true;
  if (group_->gradients_user != this) return;
  while (buckets_sent_ < buckets_.size() && buckets_[buckets_sent_].waiting == 0)
    send(buckets_[buckets_sent_++]);
  if (buckets_sent_ < buckets_.size()) group_->gradients().mpi().keep_moving();
}

void Averager::pass_ended() {
  if (slots_.empty()) return;
  if (group_->gradients_user != this) take_channel();
  Channel& channel = group_->gradients();
  while (buckets_sent_ < buckets_.size()) send(buckets_[buckets_sent_++]);

  // What holds on any rank counts for all.
  std::vector<int64_t> facts;
  for (const Bucket& bucket : buckets_) facts.push_back(bucket.is_stale);
  for (const Tensor& parameter : parameters_)
    facts.push_back(parameter.requires_grad() && parameter.grad().defined());
  for (size_t i = 0; i < buffers_.size(); ++i)
    facts.push_back(version_of(buffers_[i]) != buffer_versions_[i]);
  const Tensor shared_facts = tensor(facts);
  channel.all_reduce(array_of(shared_facts), ReduceOp::Max);
  channel.finish();
  const int64_t* fact = shared_facts.data_ptr<int64_t>();

  for (Bucket& bucket : buckets_)
    if (*fact++ != 0) send(bucket);
  channel.finish();
  for (size_t i = 0; i < parameters_.size(); ++i)
    if (*fact++ != 0) parameters_[i].set_grad(wrap(slot_of(i)).to(parameters_[i].dtype()));
  std::vector<Tensor> changed;
  for (const Tensor& buffer : buffers_)
    if (*fact++ != 0) changed.push_back(buffer);
  channel.broadcast_all(changed, 0);
  for (size_t i = 0; i < buffers_.size(); ++i) buffer_versions_[i] = version_of(buffers_[i]);
  end_pass();
}

void Averager::pass_failed() noexcept {
  if (group_->gradients_user == this) mpi::abandon();  // the other ranks expect the rest of the buckets
  end_pass();
}

void Averager::end_pass() noexcept {
  if (group_->gradients_user == this) group_->gradients_user = nullptr;
  buckets_.clear();
  slots_.clear();
  buckets_sent_ = 0;
}

}  // namespace gradus::detail
