#include <gradus/kernels/cpu/cpu_backend.h>
#include <gradus/kernels/unbounded.h>

GRADUS_SIMD_BEGIN
namespace {

template <class T>
void scan_row(const T* x, const T* links, bool reverse, T* out, int64_t length) {
  const int64_t step = reverse ? -1 : 1;
  int64_t i = reverse ? length - 1 : 0;
  using Wide = std::conditional_t<std::is_integral_v<T>, T, double>;
  RunningTotal<T> total = out[i] = x[i];
  for (int64_t done = 1; done < length; ++done) {
    if (links != nullptr) total = total * links[reverse ? i - 1 : i];
    i += step;
    total = total + x[i];
    out[i] = static_cast<T>(static_cast<Wide>(total));
  }
}

}  // namespace

void CpuBackend::scan(const Scan& scan, const Array& x, const Array& links, const Array& out) {
  if (out.numel() == 0) return;
  const Dims order = with_innermost(out, scan.dim);
  const Array rows = dense(x, order, compute_type(out.dtype()));
  const Array factors = links.defined() ? dense(links, order, rows.dtype()) : links;
  const DenseOutput result(out, order, rows.dtype());
  const int64_t length = x.size(scan.dim);
  with_compute_type(rows.dtype(), [&]<class T>(T /*type*/) {
    parallel_for(x.numel() / length, 4 * length, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row)
        scan_row<T>(rows.data<T>() + row * length,
                    links.defined() ? factors.data<T>() + row * (length - 1) : nullptr, scan.reverse,
                    result->data<T>() + row * length, length);
    });
  });
  result.commit();
}

GRADUS_SIMD_END
