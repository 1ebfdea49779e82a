#include <gradus/ops/internal/support.h>
#include <gradus/ops/print.h>
#include <gradus/ops/shape/join.h>

#include <algorithm>
#include <cmath>
#include <ostream>

namespace gradus {
namespace {

constexpr int64_t kMostShown = 1000;
constexpr int64_t kEdge = 3;
constexpr size_t kLineWidth = 75;

using Cells = std::vector<std::string>;

// As NumPy does: fixed point unless the magnitudes are extreme or far apart, and no needless zeros.
Cells float_cells(const std::vector<double>& values) {
  double low = INFINITY;
  double high = 0;
  for (const double value : values) {
    if (!std::isfinite(value) || value == 0) continue;
    low = std::min(low, std::abs(value));
    high = std::max(high, std::abs(value));
  }
  const bool scientific = high >= 1e8 || low < 1e-4 || high / low > 1e3;
  const auto text = [&](double value, size_t digits) {
    if (!scientific) return fmt::format("{:#.{}f}", value, digits);
    std::string cell = fmt::format("{:#.{}e}", value, digits);
    const bool needs_long_exponent = high >= 1e100 || low < 1e-99;
    if (needs_long_exponent && cell[cell.size() - 4] == 'e') cell.insert(cell.size() - 2, 1, '0');
    return cell;
  };
  const auto digits_needed = [&](double value) {
    const std::string full = text(value, 4);
    const std::string mantissa(full.begin(), std::ranges::find(full, 'e'));
    return mantissa.find_last_not_of('0') - mantissa.find_last_of('.');
  };
  size_t digits = 0;
  for (const double value : values)
    if (std::isfinite(value)) digits = std::max(digits, digits_needed(value));

  Cells cells;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      cells.push_back(std::isnan(value) ? "nan" : fmt::format("{}", value));
    } else {
      const size_t shown = scientific ? digits : digits_needed(value);
      cells.push_back(text(value, shown) + std::string(digits - shown, ' '));
    }
  }
  return cells;
}

Cells cells_of(const Tensor& x) {
  if (is_floating_point(x.dtype())) return float_cells(x.to_vector<double>());
  Cells cells;
  for (const int64_t value : x.to_vector<int64_t>())
    cells.push_back(x.dtype() != DType::Bool ? std::to_string(value) : value != 0 ? " True" : "False");
  return cells;
}

class Printer {
 public:
  explicit Printer(const Tensor& x) : full_(x.shape()) {
    Tensor shown = values_of(x);
    for (int64_t dim = 0; dim < x.dim() && x.numel() > kMostShown; ++dim)
      if (full_[dim] > 2 * kEdge)
        shown = cat({shown.narrow(dim, 0, kEdge), shown.narrow(dim, -kEdge, kEdge)}, dim);
    shown_ = shown.shape();
    cells_ = cells_of(shown);
    for (const std::string& cell : cells_) width_ = std::max(width_, cell.size());
  }

  std::string print() && {
    if (full_.empty()) return cells_[0].substr(cells_[0].find_first_not_of(' '));
    print_block(0);
    return std::move(text_);
  }

 private:
  void print_block(int64_t dim) {
    const bool is_row = dim + 1 == full_.size();
    text_ += '[';
    for (int64_t i = 0; i < shown_[dim]; ++i) {
      if (i == kEdge && shown_[dim] < full_[dim]) {
        separate(dim, 3);
        text_ += "...";
      }
      if (i > 0) separate(dim, width_);
      if (is_row) {
        text_ += fmt::format("{:>{}}", cells_[next_++], width_);
      } else {
        print_block(dim + 1);
      }
    }
    text_ += ']';
  }

  void separate(int64_t dim, size_t next_width) {
    const auto depth = static_cast<size_t>(dim + 1);
    const auto newlines = static_cast<size_t>(full_.size()) - depth;
    const size_t column = text_.size() - (text_.rfind('\n') + 1);
    if (newlines == 0 && column + 1 + next_width + depth <= kLineWidth) {
      text_ += ' ';
      return;
    }
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_ += std::string(std::max<size_t>(newlines, 1), '\n') + std::string(depth, ' ');
  }

  Shape full_;
  Shape shown_;
  Cells cells_;
  size_t width_ = 0;
  size_t next_ = 0;
  std::string text_;
};

}  // namespace

std::string to_string(const Tensor& x) {
  if (!x.defined()) return "undefined";
  return x.numel() == 0 ? "[]" : Printer(x).print();
}

std::ostream& operator<<(std::ostream& stream, const Tensor& x) { return stream << to_string(x); }

}  // namespace gradus
