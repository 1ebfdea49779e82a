#include <gradus/kernels/cpu/simd/targets.h>
#include <gradus/kernels/factorise/blocks.h>

namespace gradus::kernels::factorise {
namespace {

// Row i of `to` is row `order[i]` of `from`, or with `inverse` the other way round.
template <class T>
void permute_rows(const Array& from, const Array& order, bool inverse, const Array& to) {
  const Stack<T> sources(from), targets(to);
  const Stack<int64_t> orders(order);
  sources.share_out([&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Strided<T> source = sources[i], target = targets[i];
      const Strided<int64_t> rows = orders[i];
      for (int64_t row = 0; row < source.rows; ++row) {
        const int64_t read = inverse ? row : rows(row);
        const int64_t written = inverse ? rows(row) : row;
        for (int64_t col = 0; col < source.cols; ++col) target(written, col) = source(read, col);
      }
    }
  });
}

}  // namespace

void solve(const System& system, const Array& b, const Array& x) {
  const fuse::Unqueued at_once;
  if (x.numel() == 0 || cpu::current_backend().try_tiny_systems(system, b, x)) return;
  with_real_type(x, [&]<class T>() {
    const Array work = system.orders_result ? empty_like(x) : x;
    system.order.defined() && !system.orders_result ? permute_rows<T>(b, system.order, false, work)
                                                    : copy(b, work);
    for (const Triangle& triangle : system.triangles) substitute(system.a, triangle, work);
    if (system.orders_result) permute_rows<T>(work, system.order, true, x);
  });
}

}  // namespace gradus::kernels::factorise
