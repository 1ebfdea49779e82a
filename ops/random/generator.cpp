#include <gradus/core/internal/check.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/random/internal/draw_tape.h>
#include <gradus/ops/random/internal/generator_scope.h>

#include <random>
#include <utility>

namespace gradus {
namespace {

thread_local Generator* scoped_generator = nullptr;

}  // namespace

Generator& Generator::operator=(const Generator& other) {
  if (this == &other) return *this;
  seed_ = other.seed_.load();
  offset_ = other.offset_.load();
  return *this;
}

uint64_t Generator::initial_seed() const {
  return detail::DrawTape::next([&] { return seed_.load(); });
}

uint64_t Generator::advance(uint64_t count) {
  return detail::DrawTape::next([&] { return offset_.fetch_add(count); });
}

TensorMap Generator::state_dict() const {
  return {{"seed", tensor(seed_.load())}, {"offset", tensor(offset_.load())}};
}

void Generator::load_state_dict(const TensorMap& state) {
  const auto read = [&](const char* name) {
    const auto entry = state.find(name);
    GRADUS_CHECK(entry != state.end() && entry->second.dtype() == DType::Int64 && entry->second.numel() == 1,
                 "Generator::load_state_dict: the state has no int64 number \"{}\"", name);
    return entry->second.item<uint64_t>();
  };
  const uint64_t seed = read("seed");
  offset_ = read("offset");
  seed_ = seed;
}

detail::GeneratorScope::GeneratorScope(uint64_t seed)
    : generator_(seed), previous_(std::exchange(scoped_generator, &generator_)) {}

detail::GeneratorScope::~GeneratorScope() { scoped_generator = previous_; }

Generator& default_generator() {
  if (scoped_generator != nullptr) return *scoped_generator;
  static Generator generator([] {
    std::random_device entropy;
    return uint64_t{entropy()} << 32 | entropy();
  }());
  return generator;
}

void manual_seed(uint64_t seed) { default_generator().manual_seed(seed); }

}  // namespace gradus
