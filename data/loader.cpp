#include <gradus/autograd/profile_scope.h>
#include <gradus/core/internal/check.h>
#include <gradus/data/internal/epoch.h>
#include <gradus/io/internal/state_reader.h>
#include <gradus/ops/random/random.h>

#include <algorithm>

namespace gradus::data {

DataLoader::DataLoader(AnyDataset dataset, const DataLoaderOptions& options)
    : dataset_(std::move(dataset)), options_(options) {
  GRADUS_CHECK(options.batch_size > 0, "DataLoader: the batch size {} must be positive", options.batch_size);
  GRADUS_CHECK(options.num_workers >= 0 && options.num_workers <= 1024,
               "DataLoader: num_workers is {}, not between 0 and 1024", options.num_workers);
  GRADUS_CHECK(options.rank >= 0 && options.rank < options.world_size && options.world_size <= INT32_MAX,
               "DataLoader: there is no rank {} in a world of size {}", options.rank, options.world_size);
  if (options.seed) return;
  // Drawn in any case, so that what a program draws next does not depend on its number of ranks.
  const auto drawn = randint(0, INT64_MAX, {}).item<uint64_t>();
  options_.seed = options.world_size == 1 ? drawn : 0;
}

int64_t DataLoader::size() const { return detail::count_steps(dataset_.size(), options_); }

int64_t DataLoader::remaining() const {
  return detail::count_steps(std::max<int64_t>(0, dataset_.size() - place_.position), options_);
}

bool DataLoader::ends_with_repeat() const {
  const int64_t in_last_round = (dataset_.size() - place_.start) % options_.world_size;
  return !options_.drop_last && in_last_round != 0 && options_.rank >= in_last_round;
}

DataLoader::Iterator DataLoader::begin() {
  if (place_.has_loop) place_ = {place_.epoch + 1, options_.shuffle};  // the last loop was left early
  return Iterator(*this);
}

DataLoader::Iterator::Iterator(DataLoader& loader) : loader_(&loader) {
  const Place& place = loader.place_;
  DataLoaderOptions options = loader.options_;
  options.shuffle = place.is_shuffled;
  epoch_ = std::make_shared<detail::Epoch>(loader.dataset_, options, place.epoch, place.position);
  ++*this;
}

DataLoader::Iterator& DataLoader::Iterator::operator++() {
  const ProfileScope scope("DataLoader");
  batch_ = {};  // first, so that the next batch can reuse the memory
  batch_ = epoch_->next();
  loader_->place_ = batch_.inputs.defined() ? Place{epoch_->number(), epoch_->is_shuffled(), epoch_->start(),
                                                    epoch_->position(), true}
                                            : Place{epoch_->number() + 1, loader_->options_.shuffle};
  return *this;
}

TensorMap DataLoader::state_dict() const {
  return {
      {"batch_size", full({}, options_.batch_size)}, {"shuffle", full({}, place_.is_shuffled)},
      {"drop_last", full({}, options_.drop_last)},   {"seed", full({}, static_cast<int64_t>(*options_.seed))},
      {"dataset_size", full({}, dataset_.size())},   {"epoch", full({}, place_.epoch)},
      {"position", full({}, place_.position)}};
}

void DataLoader::load_state_dict(const TensorMap& state) {
  detail::StateReader reader(state);
  reader.integer("batch_size", 1);
  reader.integer("drop_last");
  const bool was_shuffled = reader.integer("shuffle") != 0;
  const auto seed = static_cast<uint64_t>(reader.integer("seed", INT64_MIN).value_or(0));
  const int64_t examples = reader.integer("dataset_size").value_or(dataset_.size());
  const int64_t epoch = reader.integer("epoch").value_or(0);
  const int64_t position = reader.integer("position").value_or(0);
  if (examples != dataset_.size())
    reader.note(fmt::format("it is for {} examples, but the dataset has {}", examples, dataset_.size()));
  if (position > examples)
    reader.note(fmt::format("'position' is {}, past the {} examples", position, examples));
  reader.refuse_unread_keys();
  reader.finish("DataLoader");

  options_.seed = seed;
  place_ = {epoch, position > 0 ? was_shuffled : options_.shuffle, position, position};
}

}  // namespace gradus::data
