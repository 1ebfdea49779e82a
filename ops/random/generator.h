#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// A stream of random numbers: Philox, whose whole state is a seed and a counter. It gives the same
/// numbers on any device and any number of threads. Threads may share one; a copy is independent.
class Generator {
 public:
  explicit Generator(uint64_t seed = 0) : seed_(seed) {}
  Generator(const Generator& other) : seed_(other.seed_.load()), offset_(other.offset_.load()) {}
  /// Goes on from where `other` stands.
  Generator& operator=(const Generator& other);
  ~Generator() = default;

  /// Starts the stream of `seed` from its beginning.
  void manual_seed(uint64_t seed) { *this = Generator(seed); }
  /// The seed that the stream started from.
  uint64_t initial_seed() const;

  /// "seed" and "offset".
  TensorMap state_dict() const;
  /// Goes on from such a state.
  void load_state_dict(const TensorMap& state);

  /// Skips `count` blocks of 128 bits, and returns the position of the first.
  uint64_t advance(uint64_t count);

 private:
  std::atomic<uint64_t> seed_;
  std::atomic<uint64_t> offset_ = 0;
};

/// The generator of every op that is given no other. Until `manual_seed`, each run has another seed.
Generator& default_generator();

/// Seeds the default generator.
void manual_seed(uint64_t seed);

}  // namespace gradus
