// Cuppen (1981): between the halves' eigenvectors the matrix is a diagonal plus z zᵀ. Its eigenvalues are the
// roots of 1 + the sum of z² / (pole - x), where the poles are that diagonal, and its eigenvectors are
// z / (pole - root).
#include <gradus/kernels/factorise/eigen.h>
#include <gradus/kernels/factorise/join.h>

#include <cfloat>

namespace gradus::kernels::factorise {
namespace {

using Numbers = Eigen::ArrayXd;

// A root as its distance from the nearest pole, which keeps its digits however near that is.
struct Root {
  double pole;
  double offset;
};

// The root after pole j, with an offset of NaN if it is not found. Each step solves a model that has the
// nearest pole as it is, and all others as one on the root's other side: Li (1993).
Root find_root(const Numbers& poles, const Numbers& weights, int64_t j, Numbers& inverses) {
  const bool is_last = j + 1 == poles.size();
  const double gap = is_last ? 2 * weights.sum() : poles[j + 1] - poles[j];
  const bool is_early = is_last || 1 + (weights / (poles - poles[j] - gap / 2)).sum() > 0;
  const int64_t nearest = is_early ? j : j + 1;
  const double weight = weights[nearest];
  const double other = is_early ? gap : -gap;
  double inner = 0;  // the root lies between these two
  double outer = other / 2;
  double x = outer;
  for (int step = 0; step < 400; ++step) {
    inverses = (poles - poles[nearest] - x).inverse();
    inverses[nearest] = 0;
    const double rest = 1 + (weights * inverses).sum();
    const double value = rest - weight / x;
    ((value > 0) == is_early ? outer : inner) = x;
    if (std::abs(value) <= 4 * DBL_EPSILON * (1 + (weights * inverses.abs()).sum() + std::abs(weight / x)) ||
        std::abs(outer - inner) <= 2 * DBL_EPSILON * std::abs(x))
      return {poles[nearest], x};

    const double slope = (weights * inverses.square()).sum();
    const double a = rest - slope * (other - x);
    const double b = a * other + weight + slope * (other - x) * (other - x);
    const double spread = std::sqrt(std::abs(b * b - 4 * a * weight * other));
    x = b > 0 ? 2 * weight * other / (b + spread) : (b - spread) / (2 * a);
    if (!(std::abs(x) > std::abs(inner) && std::abs(x) < std::abs(outer) && x * other > 0))
      x = (inner + outer) / 2;
  }
  return {poles[nearest], std::numeric_limits<double>::quiet_NaN()};
}

// The rows that z changes, by rising value. Of two with nearly one value, a rotation leaves z to the second.
template <class T>
std::vector<int64_t> coupled_rows(Eigen::Ref<Numbers> values, Numbers& z, Strided<T> vectors) {
  const double tolerance =
      2 * std::numeric_limits<T>::epsilon() * std::max({values.abs().maxCoeff(), z.square().sum(), 1.0});
  const double least = tolerance / z.matrix().norm();
  const std::vector<int64_t> order = rising_order(values);
  std::vector<int64_t> coupled;
  for (const int64_t row : order) {
    if (std::abs(z[row]) <= least) continue;
    if (!coupled.empty()) {
      const int64_t before = coupled.back();
      const double length = std::hypot(z[before], z[row]);
      const double cos = z[row] / length;
      const double sin = z[before] / length;
      const double gap = values[row] - values[before];
      if (std::abs(gap * cos * sin) <= tolerance) {
        for (int64_t col = 0; col < vectors.cols; ++col) {
          const double first = vectors(before, col), second = vectors(row, col);
          vectors(before, col) = static_cast<T>(cos * first - sin * second);
          vectors(row, col) = static_cast<T>(sin * first + cos * second);
        }
        values[before] += gap * sin * sin;
        values[row] -= gap * sin * sin;
        z[row] = length;
        coupled.pop_back();
      }
    }
    coupled.push_back(row);
  }
  return coupled;
}

template <class T>
bool join(Eigen::Ref<Numbers> values, int64_t cut, double link, const Array& vectors) {
  const Strided<T> rows = Stack<T>(vectors)[0];
  const double root = std::sqrt(std::abs(link));
  Numbers z(rows.rows);
  for (int64_t row = 0; row < rows.rows; ++row)
    z[row] = row < cut ? root * rows(row, cut - 1) : std::copysign(root, link) * rows(row, cut);
  const std::vector<int64_t> coupled = coupled_rows(values, z, rows);
  const auto count = std::ssize(coupled);
  if (count == 0) return true;

  const Numbers poles = values(coupled);
  const Numbers weights = z(coupled).square();
  Numbers origins(count), offsets(count), exact(count);
  detail::parallel_for(count, 32 * count, [&](int64_t begin, int64_t end) {
    Numbers inverses(count);
    for (int64_t j = begin; j < end; ++j) {
      const Root found = find_root(poles, weights, j, inverses);
      origins[j] = found.pole;
      offsets[j] = found.offset;
    }
  });
  if (offsets.hasNaN()) return false;
  values(coupled) = origins + offsets;

  // Only the z for which these roots are exact gives orthogonal vectors: Gu and Eisenstat (1995).
  detail::parallel_for(count, 4 * count, [&](int64_t begin, int64_t end) {
    Numbers gaps(count);
    for (int64_t i = begin; i < end; ++i) {
      gaps = poles - poles[i];
      gaps[i] = 1;
      exact[i] =
          std::copysign(std::sqrt(((origins - poles[i] + offsets) / gaps).prod()), z[coupled.data()[i]]);
    }
  });
  const Array mixture = matrices_like(vectors, count, count);
  const Array before = matrices_like(vectors, count, rows.cols);
  const Strided<T> shares = Stack<T>(mixture)[0], gathered = Stack<T>(before)[0];
  detail::parallel_for(count, 4 * count + rows.cols, [&](int64_t begin, int64_t end) {
    Numbers vector(count);
    for (int64_t j = begin; j < end; ++j) {
      vector = exact / (poles - origins[j] - offsets[j]);
      Eigen::ArrayX<T>::Map(&shares(j), count) = (vector * (1 / vector.matrix().norm())).cast<T>();
      std::copy_n(&rows(coupled.data()[j]), rows.cols, &gathered(j));
    }
  });
  const Array after = product(mixture, before);
  for (int64_t j = 0; j < count; ++j)
    std::copy_n(after.data<T>() + j * rows.cols, rows.cols, &rows(coupled.data()[j]));
  return true;
}

}  // namespace

bool join_halves(std::span<double> values, int64_t cut, double link, const Array& vectors) {
  auto numbers = Numbers::Map(values.data(), std::ssize(values));
  return vectors.dtype() == DType::Float64 ? join<double>(numbers, cut, link, vectors)
                                           : join<float>(numbers, cut, link, vectors);
}

}  // namespace gradus::kernels::factorise
