// Philox4x32-10 (Salmon et al., 2011): random bits as a pure function of a seed and a counter.
// Any thread on any device can therefore draw any element.
#pragma once

#include <gradus/kernels/host_device.h>

#include <cstdint>

namespace gradus::kernels {

enum class Distribution : uint8_t {
  Uniform,    ///< floats in [0, 1)
  Normal,     ///< mean 0, deviation 1
  Bernoulli,  ///< 1 with `probability`, or else 0
  Integers,   ///< `low` + [0, `range`)
};

/// A request for random numbers. Counter `offset + i` gives the i-th group of neighbours in
/// memory: four of 32 bits each, or two of 64 for float64 and for Integers.
struct Draw {
  Distribution distribution = Distribution::Uniform;
  uint64_t seed = 0;
  uint64_t offset = 0;
  double probability = 0;
  int64_t low = 0;
  uint64_t range = 0;
};

struct RandomBits {
  uint32_t a, b, c, d;

  GRADUS_HOST_DEVICE uint64_t first_half() const { return uint64_t{b} << 32 | a; }
  GRADUS_HOST_DEVICE uint64_t second_half() const { return uint64_t{d} << 32 | c; }
};

GRADUS_HOST_DEVICE inline RandomBits philox(uint64_t seed, uint64_t counter) {
  RandomBits x{static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32), 0, 0};
  auto key0 = static_cast<uint32_t>(seed);
  auto key1 = static_cast<uint32_t>(seed >> 32);
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * x.a;
    const uint64_t second = uint64_t{0xCD9E8D57} * x.c;
    x = {static_cast<uint32_t>(second >> 32) ^ x.b ^ key0, static_cast<uint32_t>(second),
         static_cast<uint32_t>(first >> 32) ^ x.d ^ key1, static_cast<uint32_t>(first)};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return x;
}

/// One of a draw's Integers, from a random word. Words past the last whole multiple of the range would
/// favour its start, and so they seed another.
GRADUS_HOST_DEVICE inline int64_t integer_from(const Draw& draw, uint64_t word) {
  for (uint64_t attempt = 1;; ++attempt) {
    const uint64_t rest = word % draw.range;
    if (word - rest <= 0 - draw.range) return static_cast<int64_t>(static_cast<uint64_t>(draw.low) + rest);
    word = philox(draw.seed + attempt, word).first_half();
  }
}

/// A number in [0, 1) from the top bits.
GRADUS_HOST_DEVICE inline float unit_interval(uint32_t bits) {
  return static_cast<float>(static_cast<int32_t>(bits >> 8)) * 0x1p-24F;
}

GRADUS_HOST_DEVICE inline double unit_interval(uint64_t bits) {
  return static_cast<double>(static_cast<int64_t>(bits >> 11)) * 0x1p-53;
}

}  // namespace gradus::kernels
