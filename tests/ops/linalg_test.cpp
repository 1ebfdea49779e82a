// Properties of the solvers and factorisations, on seeded matrices of many sizes.
#include <gradus/autograd/fuse.h>

#include <numbers>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

using enum DType;

Tensor turned(const Tensor& x) { return x.transpose(-2, -1); }
Tensor identities(const Tensor& model) {
  return expand(eye(model.size(-1), here(model.dtype())), model.shape());
}
Tensor definite(const Tensor& x) { return matmul(x, turned(x)) / x.size(-1) + identities(x); }
bool has_orthonormal_columns(const Tensor& x, double tolerance) {
  const Tensor products = matmul(turned(x), x);
  return is_close(products, identities(products), tolerance);
}

/// Every size that has code of its own, and some around those at which a matrix is cut.
void for_each_size(detail::FunctionRef<void(int64_t size, DType dtype, double tolerance)> check) {
  for (const int64_t size : {1, 2, 3, 4, 5, 6, 7, 16, 17, 33, 70}) {
    CAPTURE(size);
    manual_seed(static_cast<uint64_t>(size));
    check(size, Float32, 2e-4);
    check(size, Float64, 1e-11);
  }
}

void check_svd(const Tensor& a, double tolerance) {
  const int64_t count = std::min(a.size(-2), a.size(-1));
  for (const bool full : {false, true}) {
    const auto [u, values, vh] = linalg::svd(a, {.full_matrices = full});
    CHECK(u.size(-1) == (full ? a.size(-2) : count));
    CHECK(
        is_close(matmul(u.slice(-1, 0, count) * values.unsqueeze(-2), vh.slice(-2, 0, count)), a, tolerance));
    CHECK(has_orthonormal_columns(u, tolerance));
    CHECK(has_orthonormal_columns(turned(vh), tolerance));
    CHECK(is_close(linalg::svdvals(a), sort(values, {.descending = true}).values, tolerance));
  }
}

}  // namespace

TEST_CASE("a matrix times its solution is the right side") {
  for_each_size([](int64_t size, DType dtype, double tolerance) {
    // Its rows are shuffled, so that it needs pivots.
    const Tensor a = definite(randn({5, size, size}, here(dtype)));
    const Tensor shuffled = index_select(a, 1, randperm(size, here()));
    for (const int64_t columns : {1, 3, 130}) {
      const Tensor b = randn({5, size, columns}, here(dtype));
      CHECK(is_close(matmul(shuffled, linalg::solve(shuffled, b)), b, tolerance));
      CHECK(is_close(matmul(linalg::solve(shuffled, turned(b), {.left = false}), shuffled), turned(b),
                     tolerance));
      CHECK(is_close(matmul(a, cholesky_solve(b, linalg::cholesky(a))), b, tolerance));
      CHECK(is_close(matmul(triu(a[0]), linalg::solve_triangular(a[0], b, {.upper = true})), b, tolerance));
    }
    CHECK(is_close(matmul(shuffled, linalg::inv(shuffled)), identities(a), tolerance));
    const auto [sign, logarithm] = linalg::slogdet(shuffled);
    CHECK(is_close(logarithm, sum(log(linalg::eigvalsh(a)), -1), tolerance));
    CHECK(is_close(sign * exp(logarithm), linalg::det(shuffled), tolerance));
  });
}

TEST_CASE("factors multiply back to their matrix") {
  for_each_size([](int64_t size, DType dtype, double tolerance) {
    const Tensor symmetric = definite(randn({2, size, size}, here(dtype)));
    const auto [values, vectors] = linalg::eigh(symmetric);
    CHECK(is_close(matmul(vectors * values.unsqueeze(-2), turned(vectors)), symmetric, tolerance));
    CHECK(has_orthonormal_columns(vectors, tolerance));

    const Tensor tall = randn({2, size + 3, size}, here(dtype));
    for (const Tensor& a : {tall, turned(tall)}) {
      for (const linalg::QrMode mode : {linalg::QrMode::Reduced, linalg::QrMode::Complete}) {
        const auto [q, r] = linalg::qr(a, {.mode = mode});
        CHECK(is_close(matmul(q, r), a, tolerance));
        CHECK(has_orthonormal_columns(q, tolerance));
        CHECK(is_identical(r, triu(r)));
      }
      check_svd(a, tolerance);
      CHECK(is_close(matmul(a, matmul(linalg::pinv(a), a)), a, tolerance));
    }
    const Tensor turn = linalg::matrix_exp(tall.slice(1, 3) - turned(tall.slice(1, 3)));
    CHECK(has_orthonormal_columns(turn, tolerance));
  });
}

TEST_CASE("a small system has the same solution alone as in a batch, of any layout") {
  for (int64_t size = 1; size <= 13; ++size) {
    for (const DType dtype : {Float32, Float64}) {
      const Tensor a = randn({37, size, size}, here(dtype));
      const Tensor gaps = randn({size, 37, 2 * size}, here(dtype)).slice(2, 0, size).transpose(0, 1);
      for (const Tensor& b : {turned(a), gaps, gaps[0]}) {
        for (const bool left : {true, false}) {
          const Tensor all = linalg::solve(a, b.expand(a.shape()), {.left = left});
          for (const int64_t i : {0, 20, 36})
            CHECK(is_identical(all[i], linalg::solve(a[i], b.expand(a.shape())[i], {.left = left})));
        }
      }
    }
  }
}

TEST_CASE("qr takes every tiny shape, and columns that depend on others") {
  for (const int64_t rows : {1, 2, 3, 4, 5, 6, 7, 40, 150}) {
    for (const int64_t cols : {1, 2, 3, 4, 5, 6, 7, 40, 150}) {
      const Tensor a = randn({3, rows, cols}, here(Float64));
      a[{1, Range{}, cols / 2}] = 0;
      a[2] = a[{2, 0}].clone();
      for (const linalg::QrMode mode : {linalg::QrMode::Reduced, linalg::QrMode::Complete}) {
        const auto [q, r] = linalg::qr(a, {.mode = mode});
        CHECK(is_close(matmul(q, r), a, 1e-11));
        CHECK(has_orthonormal_columns(q, 1e-11));
        CHECK(is_identical(r, triu(r)));
      }
    }
  }
}

TEST_CASE("large symmetric matrices may have eigenvalues that are equal, or nearly" *
          doctest::test_suite("heavy")) {
  manual_seed(5);
  const int64_t size = 130;
  const Tensor i = arange(size, here(Float64));
  const Tensor steps = i.unsqueeze(1) - i;
  const Tensor turn = linalg::qr(randn({size, size}, here(Float64))).Q;
  const auto band = [&](const Tensor& along, const Tensor& below) {
    const Tensor lower = (steps == 1) * below;
    return (steps == 0) * along + lower + turned(lower);
  };
  const auto with_values = [&](const Tensor& values) { return matmul(turn * values, turned(turn)); };
  const Tensor one = ones_like(i);
  const Tensor matrices = stack(
      {band(2 * one, -one), band(abs(i - 65), one), band(abs(i % 21 - 10), where(i % 21 == 20, 1e-8, one)),
       band(one, one * 1e-14), band(i, one * 0), 0 * steps, 0 * steps + 1, exp(-square(steps) / 400),
       with_values(pow(0.7, i)), with_values(1 + i * 1e-15), with_values(floor(i / 20) + i * 1e-13)});
  for (const auto& [dtype, tolerance] : {std::pair{Float32, 2e-4}, {Float64, 1e-12}}) {
    const Tensor a = matrices.to(dtype);
    const auto [values, vectors] = linalg::eigh(a);
    CHECK(is_close(matmul(vectors * values.unsqueeze(-2), turned(vectors)), a, tolerance));
    CHECK(has_orthonormal_columns(vectors, tolerance));
    CHECK(is_identical(linalg::eigvalsh(a), sort(values).values));
    CHECK(is_close(values[0], 2 - 2 * cos((i + 1) * std::numbers::pi / (size + 1)).to(dtype), tolerance));
    check_svd(a, tolerance);
  }
}

TEST_CASE("eigenvalues are found where most are zero, or they fall off steeply" *
          doctest::test_suite("heavy")) {
  for (const int64_t size : {128, 136}) {
    const Tensor i = arange(size, here(Float64));
    const Tensor values = linalg::svdvals((i.unsqueeze(1) + i) % 2);
    CHECK(is_close(values, (i < 2).to(Float64) * size / 2, 1e-12));
  }
  for (const int64_t size : {6, 12, 40}) {
    const Tensor i = arange(size, here(Float64));
    const Tensor lower = (i.unsqueeze(1) - i == 1) * pow(10, (i - size + 2) * 36 / size);
    const Tensor a = (lower + turned(lower)).to(Float32);
    const auto [values, vectors] = linalg::eigh(a);
    CHECK(is_close(matmul(vectors * values, turned(vectors)), a, 1e-5));
  }
}

TEST_CASE("lstsq fits as closely as rounding allows, however the matrix is conditioned") {
  const Tensor x = linspace(0, 1, 100, here(Float64)).unsqueeze(1);
  const Tensor powers = pow(x, arange(14, here()));
  for (const Tensor& a : {powers, powers.clone().requires_grad_()})
    CHECK(is_close(matmul(a, linalg::lstsq(a, exp(x)).solution).detach(), exp(x), 1e-13));
}

TEST_CASE("a determinant that is out of range has its gradient") {
  for (const double unit : {1e-25, 1e25}) {
    const Tensor a = (tensor({{1., 2.}, {3., 4.}}) * unit).to(device()).requires_grad_();
    CHECK(is_close(grad(linalg::det(a), {a})[0] / unit, tensor({{4., -3.}, {-2., 1.}}).to(device()), 1e-5));
  }
}

TEST_CASE("subnormal matrices are factorised and solved") {
  const Tensor a = tensor({{1., 2.}, {3., 4.}}).to(device());
  CHECK(is_close(linalg::qr(a * 1e-39).Q, linalg::qr(a).Q, 1e-4));
  CHECK(is_close(linalg::lstsq(a * 1e-39, a * 1e-39).solution, identities(a), 1e-4));
}

TEST_CASE("a large matrix is read in one triangle, and refused wherever it is not definite") {
  const Tensor a = definite(randn({2, 140, 140}, here(Float64)));
  const Tensor lower = where(tril(ones_like(a)) > 0, a, kNan);
  CHECK(is_identical(linalg::cholesky(lower), linalg::cholesky(a)));
  CHECK(is_identical(linalg::eigvalsh(lower), linalg::eigvalsh(a)));
  for (const int64_t place : {0, 63, 100, 139}) {
    for (const Tensor& bad : {a.clone(), identities(a).clone()}) {
      bad[{1, place, place}] = -1;
      CHECK_ERROR(linalg::cholesky(bad), "the matrix at [1] of the batch [2] is not positive definite");
    }
  }
}

TEST_CASE("the singular values may be equal, or zero") {
  for (const int64_t size : {5, 20, 45}) {
    const Tensor q = linalg::qr(randn({size, size}, here(Float64))).Q;
    const Tensor thin = randn({size, 2}, here(Float64));
    for (const Tensor& a :
         {q, identities(q), zeros_like(q), ones_like(q), triu(ones_like(q)), matmul(thin, turned(thin)),
          q * floor(arange(size, here(Float64)) / 7), (q > 0.2).to(Float64)})
      check_svd(a, 1e-11);
    CHECK(holds(linalg::lstsq(matmul(thin, turned(thin)), thin).rank, 2));
  }
}

TEST_CASE("the singular values of one-hot rows are the roots of their counts") {
  for (int64_t size = 14; size < 50; ++size) {
    for (const int power : {2, 3}) {
      const Tensor a = one_hot(pow(arange(size, here()), power) % size, size).to(Float64);
      check_svd(a, 1e-11);
      CHECK(is_close(linalg::svdvals(a), sort(sqrt(sum(a, 0)), {.descending = true}).values, 1e-11));
    }
  }
}

TEST_CASE("small singular values beside large ones keep their digits") {
  const Tensor values = pow(0.5, arange(40, here(Float64)));
  const auto turn = [] { return linalg::qr(randn({40, 40}, here(Float64))).Q; };
  for (const double unit : {0x1p-900, 1.0, 0x1p900})
    CHECK(is_close(linalg::svdvals(matmul(turn() * values, turn()) * unit) / unit, values, 1e-14));
}

TEST_CASE("the determinant's second derivative is right at any rank") {
  const auto by_rule = [](const Tensor& x) { return dot(x[0], linalg::cross(x[1], x[2])); };
  const auto by_factors = [](const Tensor& x) { return linalg::det(x); };
  for (const DType dtype : {Float32, Float64}) {
    const Tensor singular = (counting({3, 3}).to(dtype) + 1) / 10;
    for (const Tensor& a :
         {singular, -singular + 1e-5 * identities(singular), ones_like(singular), zeros_like(singular)})
      CHECK(is_close(hessian(by_factors, a), hessian(by_rule, a), dtype == Float32 ? 1e-5 : 1e-10));
  }
  const Tensor a = ones({3, 3}, here()).requires_grad_();
  Tensor y = linalg::det(a);
  for (int order = 0; order < 2; ++order) y = sum(grad(y, {a}, {.create_graph = true})[0]);
  CHECK_ERROR(grad(y, {a}), "has only two derivatives");
}

TEST_CASE("the gradients of larger solves and factorisations are right to the second order") {
  using Op = Tensor (*)(const Tensor&);
  const Tensor a =
      (definite(randn({18, 18}, here(Float64))) + randn({18, 18}, here(Float64)) * 0.1).requires_grad_();
  const Tensor direction = randn_like(a);
  for (const Op op :
       std::initializer_list<Op>{[](const Tensor& x) { return linalg::solve(flip(x, 0), sin(x)); },
                                 [](const Tensor& x) { return linalg::cholesky(x + turned(x)); },
                                 [](const Tensor& x) { return linalg::qr(x.slice(0, 3)).R; },
                                 [](const Tensor& x) { return linalg::slogdet(x).logabsdet; },
                                 [](const Tensor& x) { return linalg::svdvals(x); }}) {
    const auto along = [&](const Tensor& t) { return sum(sin(op(a.detach() + t * direction))); };
    const Tensor t = zeros({}, here(Float64)).requires_grad_();
    CHECK(gradcheck([&](const std::vector<Tensor>& in) { return along(in[0]); }, {t}));
    CHECK(gradcheck(
        [&](const std::vector<Tensor>& in) {
          const GradMode recording(true);
          const Tensor at = in[0].requires_grad() ? in[0] : in[0].clone().requires_grad_();
          return grad(along(at), {at}, {.create_graph = true})[0];
        },
        {t}));
  }
}

TEST_CASE("a singular matrix in a batch has its determinant's gradient, and leaves the others theirs") {
  const Tensor a = variable({{{1, 2}, {2, 4}}, {{1, 0}, {0, 1}}, {{0, 0}, {0, 0}}});
  CHECK(holds(linalg::det(a).detach(), {0, 1, 0}));
  CHECK(is_close(grad(sum(linalg::det(a)), {a})[0],
                 numbers({{{4, -2}, {-2, 1}}, {{1, 0}, {0, 1}}, {{0, 0}, {0, 0}}})));
  CHECK(holds(linalg::slogdet(a).logabsdet.detach(), {-kInf, 0, -kInf}));
  CHECK(holds(linalg::slogdet(a).sign, {0, 1, 0}));
}

TEST_CASE("huge and tiny matrices factorise as others do") {
  for (const auto& [size, unit] :
       {std::pair{4, 0x1p-100}, {4, 0x1p100}, {7, 0x1p-100}, {7, 0x1p100}, {70, 0x1p-100}, {70, 0x1p100}}) {
    const Tensor a = definite(randn({size, size}, here()));
    CHECK(is_close(linalg::qr(a * unit).R / unit, linalg::qr(a).R));
    CHECK(is_close(linalg::svdvals(a * unit) / unit, linalg::svdvals(a)));
    CHECK(is_close(linalg::eigvalsh(a * unit) / unit, linalg::eigvalsh(a)));
    CHECK(is_close(linalg::inv(a * unit) * unit, linalg::inv(a)));
  }
}

TEST_CASE("a matrix that cannot be factorised is named by its place") {
  const Tensor a = eye(3, here()).expand({2, 4, 3, 3}).clone();
  const Tensor b = ones({3, 1}, here());
  a[{1, 2, 1, 1}] = 0;
  CHECK_ERROR(linalg::solve(a, b), "linalg::solve: the matrix at [1, 2] of the batch [2, 4] is singular");
  CHECK_ERROR(linalg::inv(a[{1, 2}]), "linalg::inv: the matrix is singular");
  CHECK_ERROR(linalg::solve_triangular(a, b, {.upper = true}), "at [1, 2] of the batch [2, 4] is singular");
  CHECK_ERROR(cholesky_solve(b, a), "at [1, 2] of the batch [2, 4] is singular");
  CHECK_ERROR(linalg::cholesky(a), "at [1, 2] of the batch [2, 4] is not positive definite");
  a[{0, 3, 2, 0}] = kNan;
  CHECK_ERROR(linalg::cholesky(a), "at [0, 3] of the batch [2, 4] is not positive definite");
  CHECK_ERROR(linalg::eigh(a), "at [0, 3] of the batch [2, 4] has a NaN or an infinity");
  CHECK_ERROR(linalg::pinv(a), "at [0, 3] of the batch [2, 4] has a NaN or an infinity");
  CHECK_NOTHROW(linalg::eigh(a, {.upper = true}));
}

TEST_CASE("linalg refuses what is not its matrices") {
  const Tensor square = eye(3, here());
  const Tensor tall = random_variable({4, 3});
  CHECK_ERROR(linalg::inv(tall), "the matrices [4, 3] are not square");
  CHECK_ERROR(linalg::det(square[0]), "the tensor [3] is not matrices");
  CHECK_ERROR(linalg::qr(square.to(BFloat16)), "is bfloat16, not float32 or float64");
  CHECK_ERROR(linalg::solve(square, tall), "need a right side of size 3, but it has 4");
  CHECK_ERROR(linalg::solve(square, square.to(Float64)), "right side");
  CHECK_ERROR(linalg::lstsq(tall, square), "differ in their rows");
  CHECK_ERROR(linalg::matrix_norm(square, {.ord = 3}), "the order is 3");
  CHECK_ERROR(linalg::cross(tall, tall, {.dim = 0}), "need the size 3 in dimension 0");
  CHECK_ERROR(sum(linalg::qr(tall, {.mode = linalg::QrMode::Complete}).Q).backward(), "has no gradient");
  CHECK_ERROR(sum(linalg::svd(tall).U).backward(), "the singular vectors after the first 3 are arbitrary");
  const Autocast low(BFloat16);
  CHECK(linalg::solve(matmul(square, square), square).dtype() == Float32);
}

TEST_CASE("empty matrices and empty batches") {
  for (const Shape& shape : {Shape{0, 3, 3}, Shape{2, 0, 0}}) {
    const Tensor a = random_variable(shape);
    for (const Tensor& y :
         {linalg::inv(a), linalg::solve(a, a), linalg::cholesky(a), linalg::eigh(a).eigenvectors,
          linalg::qr(a).Q, linalg::svd(a).U, linalg::pinv(a), linalg::matrix_exp(a)}) {
      CHECK(y.shape() == shape);
      CHECK(grad(sum(y), {a})[0].shape() == shape);
    }
    CHECK(is_identical(linalg::det(a).detach(), ones(shape[0], here())));
  }
  CHECK(is_identical(linalg::svd(empty({3, 0}, here())).U, eye(3, here())));
}

TEST_CASE("factorisations have the same bits on any number of threads, fused or not" *
          doctest::test_suite("heavy")) {
  for (const Shape& shape : {Shape{3000, 3, 3}, Shape{5, 37, 37}, Shape{150, 150}}) {
    const Tensor a = definite(randn(shape));
    const auto results = [&](int threads) {
      const ThreadCount count(threads);
      return cat({linalg::inv(a * 2), linalg::cholesky(a + 1), linalg::eigh(a).eigenvectors, linalg::qr(a).Q,
                  linalg::svd(a).U});
    };
    const Tensor alone = results(1);
    const Fuse fuse;
    CHECK(is_identical(results(3), alone));
  }
}

TEST_CASE("large systems pivot, and their determinants keep their signs" * doctest::test_suite("heavy")) {
  manual_seed(11);
  for (const int64_t size : {96, 131}) {
    const Tensor a = randn({2, size, size}, here(DType::Float64));
    const Tensor b = randn({2, size, 3}, here(DType::Float64));
    CHECK(is_close(matmul(a, linalg::solve(a, b)), b, 1e-10));
    // A triangle's determinant is known, and one swap of rows turns it round.
    const Tensor triangles = triu(a) + 20 * eye(size, here(DType::Float64)) * sign(a);
    const Tensor swapped =
        cat({triangles.narrow(1, -1, 1), triangles.slice(1, 1, -1), triangles.narrow(1, 0, 1)}, 1);
    CHECK(is_close(linalg::det(swapped) / prod(diagonal(triangles, 0, 1, 2), 1), tensor({-1, -1}), 1e-12));
    a[{1, Range{}, 40}] = 0;
    CHECK_ERROR(linalg::inv(a), "the matrix at [1] of the batch [2] is singular");
  }
}

}  // namespace gradus::testing
