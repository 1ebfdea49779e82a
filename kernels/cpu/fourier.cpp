// The transforms are pocketfft's. Its plans take vectors as well as numbers, so each lane gets a line of its
// own.
#include <gradus/kernels/cpu/blocks.h>
#include <gradus/kernels/cpu/pocketfft.h>
#include <gradus/kernels/fourier.h>

GRADUS_SIMD_BEGIN
namespace {

namespace pocket = pocketfft::detail;

// The lines of the four arrays, in bundles of `width`.
class Bundles {
 public:
  enum Part : size_t { kRealIn, kImagIn, kRealOut, kImagOut };

  Bundles(const Fourier& f, int64_t width)
      : dim_(f.dim),
        width_(width),
        arrays_{f.in.real, f.in.imag, f.out.real, f.out.imag},
        loop_(over_lines()) {
    for (size_t part = 0; part < arrays_.size(); ++part) firsts_[part] = arrays_[part].data();
  }

  int64_t count() const { return ceil_div(loop_.count(), width_); }
  bool is_full(int64_t bundle) const { return (bundle + 1) * width_ <= loop_.count(); }

  // Moves a part of a bundle to or from every `step`th of those points.
  void move(int64_t bundle, Part part, void* points, int64_t step) const {
    const Array& array = arrays_[part];
    if (!array.defined()) return;
    const Loop::Level& across = loop_.levels[0];
    const int64_t first = bundle * width_;
    const int64_t end = std::min(first + width_, loop_.count());
    for (int64_t line = first, run = 0; line < end; line += run) {
      run = std::min(end - line, across.size - line % across.size);
      const Block far = Block::of(firsts_[part], array.dtype(), loop_.offsets(line)[part], array.stride(dim_),
                                  across.stride[part]);
      const Block near =
          Block::of(static_cast<std::byte*>(points), array.dtype(), line - first, step * width_, 1);
      part < kRealOut ? copy_block(far, near, array.size(dim_), run)
                      : copy_block(near, far, array.size(dim_), run);
    }
  }

 private:
  Loop over_lines() const {
    Shape shape = arrays_[0].shape();
    shape[dim_] = 1;
    return {shape, {arrays_[0].strides(), arrays_[1].strides(), arrays_[2].strides(), arrays_[3].strides()}};
  }

  int64_t dim_;
  int64_t width_;
  std::array<Array, 4> arrays_;
  Loop loop_;
  std::array<std::byte*, 4> firsts_{};
};

// A bundle on its way through a transform. Each `Number` is a T, or a vector of them. Where one side is real,
// pocketfft wants the spectrum without the imaginary part of frequency 0, so real lines start one number in.
template <class T, class Number>
class Workspace {
 public:
  Workspace(const Fourier& f, const Bundles& bundles)
      : f_(f),
        bundles_(bundles),
        length_(f.length),
        given_(f.in.real.size(f.dim)),
        wanted_(f.out.real.size(f.dim)),
        memory_(static_cast<size_t>(length_)),
        points_(memory_.data()),
        reals_(reinterpret_cast<Number*>(points_) + 1) {}

  void transform(int64_t bundle, const pocket::pocketfft_c<T>& plan) {
    read_complex(bundle, length_);
    plan.exec(points_, static_cast<T>(f_.scale), f_.sign < 0);
    write_complex(bundle);
  }

  void transform(int64_t bundle, const pocket::pocketfft_r<T>& plan) {
    f_.in.imag.defined() ? to_real(bundle, plan) : from_real(bundle, plan);
  }

 private:
  void from_real(int64_t bundle, const pocket::pocketfft_r<T>& plan) {
    std::fill(reals_ + (bundles_.is_full(bundle) ? given_ : 0), reals_ + length_, Number{});
    bundles_.move(bundle, Bundles::kRealIn, reals_, 1);
    if (f_.in.is_doubled) double_mirrored(reals_, given_);
    plan.exec(reals_, static_cast<T>(f_.scale), true);
    points_[0].Set(reals_[0], Number{});
    if (length_ % 2 == 0) points_[length_ / 2].i = Number{};
    for (int64_t k = 1; f_.sign > 0 && 2 * k < length_; ++k) points_[k].i = -points_[k].i;
    for (int64_t k = length_ / 2 + 1; k < wanted_; ++k) points_[k] = pocket::conj(points_[length_ - k]);
    write_complex(bundle);
  }

  // The real part of a result is the transform of the part of the spectrum that is its own mirror image.
  void to_real(int64_t bundle, const pocket::pocketfft_r<T>& plan) {
    read_complex(bundle, length_ / 2 + 1);
    for (int64_t k = length_ / 2 + 1; k < given_; ++k) points_[length_ - k] += pocket::conj(points_[k]);
    for (int64_t k = 1; 2 * k < length_; ++k)
      points_[k].Set(points_[k].r / 2, points_[k].i * (static_cast<T>(f_.sign) / 2));
    reals_[0] = points_[0].r;
    plan.exec(reals_, static_cast<T>(f_.scale), false);
    if (f_.out.is_doubled) double_mirrored(reals_, wanted_);
    bundles_.move(bundle, Bundles::kRealOut, reals_, 1);
  }

  // Spare lanes, and the positions up to `end` that are not given, are zeros.
  void read_complex(int64_t bundle, int64_t end) {
    for (int64_t k = bundles_.is_full(bundle) ? given_ : 0; k < std::max(end, given_); ++k)
      points_[k].Set(Number{}, Number{});
    bundles_.move(bundle, Bundles::kRealIn, &points_->r, 2);
    bundles_.move(bundle, Bundles::kImagIn, &points_->i, 2);
    if (f_.in.is_doubled) double_mirrored(points_, given_);
  }

  void write_complex(int64_t bundle) {
    if (f_.out.is_doubled) double_mirrored(points_, wanted_);
    bundles_.move(bundle, Bundles::kRealOut, &points_->r, 2);
    bundles_.move(bundle, Bundles::kImagOut, &points_->i, 2);
  }

  void double_mirrored(auto* line, int64_t count) const {
    for (int64_t k = 1; k < std::min(count, (length_ + 1) / 2); ++k) line[k] *= T{2};
  }

  const Fourier& f_;
  const Bundles& bundles_;
  int64_t length_;
  int64_t given_;
  int64_t wanted_;
  pocket::arr<pocket::cmplx<Number>> memory_;
  pocket::cmplx<Number>* points_;
  Number* reals_;
};

template <class T, class Number>
void transform_bundles(const Fourier& f, const auto& plan) {
  constexpr int64_t kWidth = sizeof(Number) / sizeof(T);
  const Bundles bundles(f, kWidth);
  parallel_for(bundles.count(), 32 * f.length, [&](int64_t begin, int64_t end) {
    Workspace<T, Number> workspace(f, bundles);
    for (int64_t bundle = begin; bundle < end; ++bundle) workspace.transform(bundle, plan);
  });
}

template <class T>
void transform_lines(const Fourier& f, const auto& plan) {
  using Vector [[gnu::vector_size(sizeof(T) * kLanes<T>)]] = T;
  // Few lines would leave most lanes empty, and long ones would push one another out of the cache.
  const int64_t lines = f.in.real.numel() / f.in.real.size(f.dim);
  if constexpr (kLanes<T> != 1)
    if (4 * lines >= kLanes<T> && f.length <= 1 << 15) return transform_bundles<T, Vector>(f, plan);
  transform_bundles<T, T>(f, plan);
}

}  // namespace

void CpuBackend::fourier(const Fourier& f) {
  with_float_type(f.in.real.dtype(), [&]<class T>(T /*type*/) {
    const auto length = static_cast<size_t>(f.length);
    f.in.imag.defined() && f.out.imag.defined() ? transform_lines<T>(f, pocket::pocketfft_c<T>(length))
                                                : transform_lines<T>(f, pocket::pocketfft_r<T>(length));
  });
}

GRADUS_SIMD_END
