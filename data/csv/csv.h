#pragma once

#include <gradus/data/dataset.h>

namespace gradus::data {

/// Options of `CsvDataset`. Columns go by the names in the header. At least one must be named.
struct CsvOptions {
  std::vector<std::string> features{};  ///< the columns of the inputs; by default all the others
  std::string label{};                  ///< a column of classes, as text or numbers
  std::vector<std::string> targets{};   ///< or else columns of numbers to predict
  /// The classes in the order of their numbers, such as another file's. By default the column's own, sorted.
  std::vector<std::string> classes{};
  std::vector<std::string> header{};  ///< the name of every column, for a file that has no header
  std::optional<char> delimiter{};    ///< by default the one of , ; | and tab that cuts the header
  std::optional<char> decimal{};      ///< '.' or ','; by default what the file's numbers show
  bool refuse_summaries = true;       ///< makes a row of totals or means an error, and not an example
};

/// A table as a spreadsheet saves it, in UTF-8. The inputs are float32 [N, features]. The targets are
/// int64 [N] for a `label`, and float32 [N, targets] for `targets`.
class CsvDataset : public TensorDataset {
 public:
  /// Reads the whole file. An error names the row and the column.
  CsvDataset(const std::string& path, const CsvOptions& options);

  std::vector<std::string> features;  ///< the name of each column of the inputs
  std::vector<std::string> classes;   ///< the label that each target number stands for
};

}  // namespace gradus::data
