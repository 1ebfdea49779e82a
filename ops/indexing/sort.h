// Sorting and searching. NaN is the largest value, and equal elements keep their order.
#pragma once

#include <gradus/ops/reduce/reduce.h>

namespace gradus {

/// Options of `sort` and `argsort`.
struct SortOptions {
  Integer dim = -1;
  bool descending = false;
};

/// The elements in order along a dimension, and where each came from.
ValuesAndIndices sort(const Tensor& x, const SortOptions& options = {});
/// Those positions alone.
Tensor argsort(const Tensor& x, const SortOptions& options = {});

/// Options of `topk`.
struct TopkOptions {
  Integer dim = -1;
  bool largest = true;
};

/// The `k` largest or smallest elements along a dimension, the most extreme first.
ValuesAndIndices topk(const Tensor& x, Integer k, const TopkOptions& options = {});

/// Options of `searchsorted`.
struct SearchSortedOptions {
  bool right = false;  ///< places a value after its equals, and not before them
};

/// The int64 position at which each of `values` belongs in `sorted`: one ascending vector, or one for
/// each row of `values`.
Tensor searchsorted(const Tensor& sorted, const Tensor& values, const SearchSortedOptions& options = {});

}  // namespace gradus
