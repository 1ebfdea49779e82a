// A block of queries meets the keys tile by tile. Its weights are relative to the highest score so
// far, and what it has summed fades whenever that rises.
#include <gradus/kernels/cpu/attention/decode.h>
#include <gradus/kernels/cpu/attention/tile.h>

GRADUS_SIMD_BEGIN
namespace {

template <class T>
class ForwardPass {
 public:
  explicit ForwardPass(const Attention& attention)
      : attention_(attention), tile_(attention), sums_(attention.value.size(3)) {}

  void run(const Positions& queries, const Array& out) {
    tile_.set_queries(queries);
    top_.fill(std::numeric_limits<T>::lowest());  // finite, so that a hidden score less this is no NaN
    total_.fill(0);
    for (int64_t block = 0; block < tile_.key_blocks(); ++block) {
      tile_.set_keys(block);
      for (int64_t lane = 0; lane < queries.count; lane += kLanes<T>) exponentiate(lane);
      if (attention_.dropout.is_on()) drop();
      for (int64_t i = 0; block > 0 && i < queries.count; ++i)
        if (fade_.data()[i] != 1) sums_.scale(i, fade_.data()[i]);
      tile_.sum_over_keys(tile_.scores, tile_.value, sums_, block > 0);
    }
    for (int64_t i = 0; i < queries.count; ++i)
      finish_query(attention_, queries, i, top_.data()[i], total_.data()[i], sums_);
    copy_block(sums_.block(), queries.of(out), queries.count, sums_.width);
  }

 private:
  void exponentiate(int64_t lane) {
    T* const first = tile_.scores.data + lane;
    T* const end = first + tile_.rows_at(lane) * kSide;
    const Vec<T> old_top = load(top_.data() + lane);
    Vec<T> top = old_top;
    for (const T* at = first; at < end; at += kSide) top = hn::Max(load(at).native, top.native);
    Vec<T> total = 0;
    for (T* at = first; at < end; at += kSide) {
      const Vec<T> weight = exp(load(at) - top);
      store(weight, at);
      total += weight;
    }
    const Vec<T> fade = exp(old_top - top);
    store(top, top_.data() + lane);
    store(fade, fade_.data() + lane);
    store(fma(load(total_.data() + lane), fade, total), total_.data() + lane);
  }

  void drop() const {
    T* const weights = tile_.scores.data;
    const T* const kept = tile_.kept.data;
    tile_.for_each_vector([&](int64_t at)
                              GRADUS_INLINE { store(load(weights + at) * load(kept + at), weights + at); });
  }

  const Attention& attention_;
  AttentionTile<T> tile_;
  RowBuffer<T> sums_;
  std::array<T, kSide> top_;
  std::array<T, kSide> total_;
  std::array<T, kSide> fade_;
};

}  // namespace

void CpuBackend::attention(const Attention& attention, const Array& out) {
  if (suits_decoding(attention)) return decode(attention, out);
  const int64_t heads = attention.heads();
  const int64_t blocks = ceil_div(attention.queries(), kSide);
  const int64_t cost = ceil_div(attention.keys(), kSide) * cost_of_a_tile(attention);
  with_float_type(out.dtype(), [&]<class T>(T /*type*/) {
    parallel_for(attention.batch() * heads * blocks, cost, [&](int64_t begin, int64_t end) {
      ForwardPass<T> pass(attention);
      for (int64_t task = begin; task < end; ++task) {
        // Early and late queries take turns, which evens out causal work between threads.
        const int64_t turn = task % blocks;
        const int64_t block = turn % 2 == 0 ? turn / 2 : blocks - 1 - turn / 2;
        pass.run({task / blocks / heads, task / blocks % heads, block, attention.queries()}, out);
      }
    });
  });
}

GRADUS_SIMD_END
