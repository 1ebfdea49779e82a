#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/linalg/einsum.h>
#include <gradus/ops/linalg/matmul.h>
#include <gradus/ops/reduce/reduce.h>
#include <gradus/ops/shape/rearrange.h>
#include <gradus/ops/shape/views.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace gradus {
namespace {

// A tensor with a label for each dimension. Those of an ellipsis are digits, counted from its end.
struct Term {
  Tensor values;
  std::string labels;

  int64_t dim_of(char label) const { return static_cast<int64_t>(labels.find(label)); }
  int64_t size(char label) const { return values.size(dim_of(label)); }

  Shape sizes(const std::string& some) const {
    Shape shape;
    for (const char label : some) shape.push_back(size(label));
    return shape;
  }

  Tensor ordered(const std::string& order) const {
    Dims dims;
    for (const char label : order) dims.push_back(dim_of(label));
    return permute(values, dims);
  }
};

bool has(const std::string& labels, char label) { return labels.find(label) != std::string::npos; }

std::string ellipsis_labels(int64_t count) {
  return std::string("76543210").substr(static_cast<size_t>(Shape::kMaxDims - count));
}

// `text` with the labels of `spare` dimensions in place of its ellipsis.
std::string labels_of(std::string text, int64_t spare) {
  const size_t dots = text.find("...");
  if (dots != std::string::npos) text.erase(dots, 3);
  for (const char letter : text)
    GRADUS_CHECK((letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'),
                 "einsum: the subscripts \"{}\" may hold only letters and one \"...\"", text);
  return dots == std::string::npos ? text : text.insert(dots, ellipsis_labels(spare));
}

std::vector<Term> parse_inputs(const std::string& inputs, const std::vector<Tensor>& operands) {
  const int64_t count = std::ranges::count(inputs, ',') + 1;
  GRADUS_CHECK(count == std::ssize(operands), "einsum: \"{}\" names {} operands, but there are {}", inputs,
               count, operands.size());
  std::vector<Term> terms;
  size_t start = 0;
  for (const Tensor& x : operands) {
    const std::string text = inputs.substr(start, inputs.find(',', start) - start);
    start += text.size() + 1;
    const int64_t spare = array_of(x, "einsum").dim() - std::ssize(labels_of(text, 0));
    terms.push_back({x, labels_of(text, std::max<int64_t>(spare, 0))});
    GRADUS_CHECK(std::ssize(terms.back().labels) == x.dim(),
                 "einsum: the subscripts \"{}\" do not match operand {}, which is {}", text, terms.size() - 1,
                 x.shape());
    detail::check_matches("einsum", array_of(operands.front()), "other operand", array_of(x));
  }
  return terms;
}

std::string parse_output(const std::optional<std::string>& text, const std::vector<Term>& terms) {
  std::string used;
  for (const Term& term : terms) used += term.labels;
  std::ranges::sort(used);
  int64_t spare = 0;
  while (spare < Shape::kMaxDims && has(used, static_cast<char>('0' + spare))) ++spare;
  std::string output = labels_of(text.value_or("..."), spare);
  if (!text)
    for (const char label : used)
      if (label > '9' && std::ranges::count(used, label) == 1) output += label;
  for (const char label : output)
    GRADUS_CHECK(has(used, label) && std::ranges::count(output, label) == 1,
                 "einsum: the result's subscript {} must come once there, and in some operand", label);
  return output;
}

// A label that comes twice means the diagonal.
void take_diagonals(Term& term) {
  for (size_t first = 0; first < term.labels.size();) {
    const char label = term.labels[first];
    const size_t second = term.labels.find(label, first + 1);
    if (second == std::string::npos) {
      ++first;
      continue;
    }
    const auto a = static_cast<int64_t>(first);
    const auto b = static_cast<int64_t>(second);
    GRADUS_CHECK(term.values.size(a) == term.values.size(b),
                 "einsum: the subscript {} has the sizes {} and {} in one operand", label,
                 term.values.size(a), term.values.size(b));
    term.values = diagonal(term.values, 0, a, b);
    term.labels.erase(second, 1).erase(first, 1) += label;
  }
}

Term summed_but_for(const Term& term, const std::string& needed) {
  Dims dims;
  std::string kept;
  for (const char label : term.labels)
    has(needed, label) ? kept.push_back(label) : dims.push_back(term.dim_of(label));
  return {dims.empty() ? term.values : sum(term.values, dims), kept};
}

// The size that each label has in the result.
using Sizes = std::array<int64_t, 128>;

Sizes sizes_of(const std::vector<Term>& terms) {
  Sizes sizes;
  sizes.fill(1);
  for (const Term& term : terms) {
    for (const char label : term.labels) {
      int64_t& size = sizes[static_cast<size_t>(label)];
      GRADUS_CHECK(size == 1 || term.size(label) == 1 || term.size(label) == size,
                   "einsum: the subscript {} has the sizes {} and {}",
                   label > '9' ? std::string(1, label) : "...", size, term.size(label));
      if (size == 1) size = term.size(label);
    }
  }
  return sizes;
}

// A term is the same all along a dimension that it broadcasts, and so can do without that label.
void drop_broadcast_labels(Term& term, const Sizes& sizes) {
  for (const char label : std::string(term.labels)) {
    if (term.size(label) == sizes[static_cast<size_t>(label)]) continue;
    term.values = squeeze(term.values, term.dim_of(label));
    std::erase(term.labels, label);
  }
}

// How many terms have each label, with the output as one of them.
using Uses = std::array<int64_t, 128>;

void count_uses(Uses& uses, const std::string& labels, int64_t change) {
  for (const char label : labels) uses[static_cast<size_t>(label)] += change;
}

// The labels that the product of two terms must keep.
std::string kept_labels(const Term& a, const Term& b, const Uses& uses) {
  std::string kept;
  for (const char label : a.labels + b.labels)
    if (!has(kept, label) &&
        uses[static_cast<size_t>(label)] > int{has(a.labels, label)} + int{has(b.labels, label)})
      kept += label;
  return kept;
}

// The two terms with the smallest product, and of equals the leftmost.
std::pair<size_t, size_t> cheapest_pair(const std::vector<Term>& terms, const Sizes& sizes,
                                        const Uses& uses) {
  constexpr size_t kMostCompared = 32;
  std::pair<size_t, size_t> best{0, 1};
  double least = std::numeric_limits<double>::infinity();
  for (size_t second = 1; second < std::min(terms.size(), kMostCompared); ++second) {
    for (size_t first = 0; first < second; ++first) {
      double cost = 1;
      for (const char label : kept_labels(terms[first], terms[second], uses))
        cost *= static_cast<double>(sizes[static_cast<size_t>(label)]);
      if (cost >= least) continue;
      least = cost;
      best = {first, second};
    }
  }
  return best;
}

// The product of two terms, summed over each label that is not `needed` later.
Term contract(Term a, Term b, const std::string& needed) {
  a = summed_but_for(a, needed + b.labels);
  b = summed_but_for(b, needed + a.labels);
  std::string batch;
  std::string inner;
  std::string rows;
  std::string cols;
  for (const char label : a.labels)
    (!has(b.labels, label) ? rows : has(needed, label) ? batch : inner) += label;
  for (const char label : b.labels)
    if (!has(a.labels, label)) cols += label;

  const auto stack_of = [&](const Term& term, const std::string& down, const std::string& across) {
    return reshape(term.ordered(batch + down + across),
                   {term.sizes(batch).numel(), term.sizes(down).numel(), term.sizes(across).numel()});
  };
  const Tensor left = stack_of(a, rows, inner);
  const Tensor right = stack_of(b, inner, cols);
  Shape shape = a.sizes(batch + rows);
  for (const char label : cols) shape.push_back(b.size(label));
  return {reshape(inner.empty() ? left * right : matmul(left, right), shape), batch + rows + cols};
}

}  // namespace

Tensor einsum(const std::string& equation, const std::vector<Tensor>& operands) {
  const OpScope scope("einsum");
  const detail::Precision cast;
  std::vector<Tensor> factors = operands;
  if (factors.size() > 1)
    for (Tensor& x : factors) x = cast.low(x);

  std::string text = equation;
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::vector<Term> terms = parse_inputs(text.substr(0, arrow), factors);
  const std::string output =
      parse_output(arrow == std::string::npos ? std::nullopt : std::optional(text.substr(arrow + 2)), terms);
  for (Term& term : terms) take_diagonals(term);
  if (!is_floating_point(factors.front().dtype()))
    for (Term& term : terms) term.values = term.values.to(DType::Int64);

  const Sizes sizes = sizes_of(terms);
  Uses uses{};
  count_uses(uses, output, 1);
  for (Term& term : terms) {
    drop_broadcast_labels(term, sizes);
    count_uses(uses, term.labels, 1);
  }
  while (terms.size() > 1) {
    const auto [first, second] = cheapest_pair(terms, sizes, uses);
    const Term product =
        contract(terms[first], terms[second], kept_labels(terms[first], terms[second], uses));
    count_uses(uses, terms[first].labels + terms[second].labels, -1);
    count_uses(uses, product.labels, 1);
    terms[first] = product;
    terms.erase(terms.begin() + static_cast<ptrdiff_t>(second));
  }
  return summed_but_for(terms.front(), output).ordered(output);
}

}  // namespace gradus
