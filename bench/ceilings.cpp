// What this CPU can do at best, on Gradus's threads: multiply-adds in registers, and plain passes
// over memory.
#include <gradus/core/internal/parallel.h>

#include <numeric>

#include "harness.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ceilings.cpp"
#include <hwy/foreach_target.h>  // includes this file again for each SIMD target
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Twelve chains hide the instruction's latency.
float multiply_adds(int64_t count, float factor) {
  const hn::ScalableTag<float> tag;
  std::array<hn::Vec<decltype(tag)>, 12> sums;
  for (size_t i = 0; i < sums.size(); ++i) sums[i] = hn::Set(tag, static_cast<float>(i));
  const auto scale = hn::Set(tag, factor);
  for (int64_t done = 0; done < count; done += static_cast<int64_t>(sums.size() * hn::Lanes(tag)))
    for (auto& sum : sums) sum = hn::MulAdd(sum, scale, scale);
  float total = 0;
  for (const auto& sum : sums) total += hn::GetLane(sum);
  return total;
}

// `to` may be null, for a pass that only reads.
float stream(const float* from, float* to, int64_t count) {
  const hn::ScalableTag<float> tag;
  auto seen = hn::Zero(tag);
  for (int64_t i = 0; i < count; i += static_cast<int64_t>(hn::Lanes(tag))) {
    seen = hn::Or(seen, hn::Load(tag, from + i));
    if (to != nullptr) hn::Store(seen, tag, to + i);
  }
  return hn::GetLane(seen);
}

}  // namespace bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench {

HWY_EXPORT(multiply_adds);
HWY_EXPORT(stream);

namespace {

constexpr int64_t kMultiplyAdds = int64_t{1} << 30;
constexpr int64_t kElements = int64_t{1} << 26;
constexpr int64_t kPieces = 256;

volatile float sink;

void in_parallel(const std::function<float(int64_t)>& piece) {
  std::array<float, kPieces> results{};
  gradus::detail::parallel_for(kPieces, gradus::detail::kWorkPerThread, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) results.data()[i] = piece(i);
  });
  sink = std::accumulate(results.begin(), results.end(), 0.0F);
}

Step pass_over_memory(bool writes) {
  return [writes, from = gradus::ones({kPieces, kElements / kPieces}),
          to = gradus::ones({kPieces, kElements / kPieces})] {
    in_parallel([&](int64_t i) {
      return HWY_DYNAMIC_DISPATCH(stream)(from[i].data_ptr<float>(),
                                          writes ? to[i].data_ptr<float>() : nullptr, from.size(1));
    });
  };
}

}  // namespace

void add_ceilings() {
  add("ceiling/fma", {.flop = 2.0 * kMultiplyAdds}, [] {
    return [] {
      in_parallel([](int64_t) { return HWY_DYNAMIC_DISPATCH(multiply_adds)(kMultiplyAdds / kPieces, 0.5F); });
    };
  });
  add("ceiling/read", {.bytes = 4.0 * kElements}, [] { return pass_over_memory(false); });
  add("ceiling/copy", {.bytes = 8.0 * kElements}, [] { return pass_over_memory(true); });
}

}  // namespace bench
#endif
