// Random programs of views and writes, beside the same out of place. There a view is a list of places in a
// flat vector, and reading or writing it is a product with a matrix of zeros and ones.
#include <random>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

constexpr DType kDouble = DType::Float64;

class Program {
 public:
  explicit Program(uint64_t seed) : random_(seed) {
    manual_seed(seed);
    for (Tensor& leaf : leaves_) leaf = random_variable({3, 4, 4}, kDouble);
    add_base(leaves_[0] * 1);
    add_base(randn({4, 6}, here(kDouble)).t().detach());                // outside the graph at first
    add_base(randn({4, 7}, here(kDouble)).slice(1, 1, 7, 2).detach());  // and with gaps too
  }

  void step() {
    const View view = views_[below(views_.size())];
    below(3) == 0 ? take_view(view) : write(view);
  }

  void check() {
    Tensor actual = sum(leaves_[0] * leaves_[1]);
    Tensor expected = actual;
    for (const View& view : views_) {
      REQUIRE(is_close(view.tensor, read(view), 1e-12));
      if (below(3) == 0) continue;
      const Tensor weights = randn(view.tensor.shape(), here(kDouble));
      actual = actual + sum(sin(view.tensor * weights));
      expected = expected + sum(sin(read(view) * weights));
    }
    const auto gradients = [&](const Tensor& y, bool create_graph) {
      return stack(grad(y, {leaves_[0], leaves_[1]}, {.retain_graph = true, .create_graph = create_graph}));
    };
    const Tensor first = gradients(expected, true);
    REQUIRE(is_close(gradients(actual, false), first, 1e-10));
    REQUIRE(is_close(gradients(actual, true), first, 1e-10));
    REQUIRE(is_close(gradients(sum(square(gradients(actual, true))), false),
                     gradients(sum(square(first)), false), 1e-10));
  }

 private:
  struct View {
    size_t base;
    Tensor tensor;
    Tensor places;
  };

  int64_t below(auto end) { return static_cast<int64_t>(random_() % static_cast<uint64_t>(end)); }

  void add_base(const Tensor& base) {
    views_.push_back({flats_.size(), base, arange(base.numel(), here()).view(base.shape())});
    flats_.push_back(base.clone().flatten() * 1);
  }

  Tensor chooser(const View& view) const {
    return one_hot(view.places.flatten(), flats_[view.base].numel()).to(kDouble);
  }

  Tensor read(const View& view) const {
    return matmul(chooser(view), flats_[view.base]).reshape(view.places.shape());
  }

  void add(const View& view, const Tensor& values) {
    flats_[view.base] =
        flats_[view.base] + matmul(values.expand(view.places.shape()).flatten(), chooser(view));
  }

  void assign(const View& view, const Tensor& values) {
    flats_[view.base] = flats_[view.base] * (1 - sum(chooser(view), 0));
    add(view, values);
  }

  void take_view(const View& view) {
    const Tensor& x = view.tensor;
    if (x.dim() == 0 || x.dim() > 4) return;
    const int64_t dim = below(x.dim());
    const int64_t other = below(x.dim());
    const int64_t place = below(x.size(dim));
    const bool merges = array_of(x).reshaped(x.numel()).has_value();
    const int64_t kind = below(8);
    const auto of = [&](const Tensor& y) {
      if (kind == 0) return y.select(dim, place);
      if (kind == 1) return y.slice(dim, place, INT64_MAX, 1 + other);
      if (kind == 2) return y.transpose(dim, other);
      if (kind == 3 && dim != other) return diagonal(y, 0, dim, other);
      if (kind == 4 && merges) return y.flatten();
      if (kind == 5) return unbind(y, dim)[static_cast<size_t>(place)];
      if (kind == 6)
        return y.unsqueeze(0).expand([&] {
          Shape s = y.shape();
          return s.insert(0, 2), s;
        }());
      return y[{ellipsis, Range{-2}, newaxis}];
    };
    views_.push_back({view.base, of(x), of(view.places)});
  }

  // New values, in both forms, which depend on a leaf and on what has been written.
  std::pair<Tensor, Tensor> source(const Shape& shape) {
    const Tensor picks = randint(0, leaves_[1].numel(), shape.numel(), here());
    const Tensor own = index_select(leaves_[1].flatten(), 0, picks).view(shape);
    const View& view = views_[below(views_.size())];
    return {own * cos(mean(view.tensor)), own * cos(mean(read(view)))};
  }

  void write(const View& view) {
    const Tensor& x = view.tensor;
    if (array_of(x).is_broadcast()) return;
    const int64_t kind = below(x.dim() > 0 ? 12 : 7);
    const Tensor rows = x.dim() > 0 ? randperm(x.size(0), here()).slice(0, 0, 2) : Tensor{};
    const Tensor mask = rand(x.shape(), here()) < 0.5;
    const Tensor repeats = x.dim() > 0 ? randint(0, x.size(0), 3, here()) : Tensor{};
    const View part{view.base,
                    {},
                    kind < 7 ? view.places
                             : view.places[kind == 9    ? mask
                                           : kind == 10 ? repeats
                                                        : rows]};
    const auto [values, plain] = source(part.places.shape());
    const Tensor old = read(part);
    // clang-format off
    switch (kind) {
      case 0:  x.copy_(values);                    return assign(part, plain);
      case 1:  x += values;                        return add(part, plain);
      case 2:  x *= values;                        return assign(part, old * plain);
      case 3:  x /= 2 + square(values);            return assign(part, old / (2 + square(plain)));
      case 4:  x.fill_(0.5);                       return assign(part, full_like(old, 0.5));
      case 5:  x.masked_fill_(mask, 1);            return assign(part, masked_fill(old, mask, 1));
      case 6:  x.mul_(x.clamp_(-1, 1));            return assign(part, square(clamp(old, -1, 1)));
      case 7:  x[rows] = values;                   return assign(part, plain);
      case 8:  x[rows] *= values;                  return assign(part, old * plain);
      case 9:  x[mask] -= values;                  return add(part, -plain);
      case 10: x.index_add_(0, repeats, values);   return add(part, plain);
      default: x.index_copy_(0, rows, values);     return assign(part, plain);
    }
    // clang-format on
  }

  static const detail::Array& array_of(const Tensor& x) { return detail::array_of(x); }

  std::mt19937_64 random_;
  std::array<Tensor, 2> leaves_;
  std::vector<View> views_;
  std::vector<Tensor> flats_;
};

void run_programs(uint64_t first_seed, uint64_t end) {
  for (uint64_t seed = first_seed; seed < end; ++seed) {
    CAPTURE(seed);
    Program program(seed);
    for (uint64_t step = 0; step < 2 + seed % 20; ++step) program.step();
    program.check();
  }
}

}  // namespace

TEST_CASE("programs of views and writes give the values and gradients of their forms out of place") {
  run_programs(0, 30);
}

TEST_CASE("many more of those programs do too" * doctest::test_suite("heavy")) { run_programs(30, 600); }

}  // namespace gradus::testing
