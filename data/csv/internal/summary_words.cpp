#include <gradus/data/csv/internal/summary_words.h>
#include <gradus/io/internal/text.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <vector>

namespace gradus::detail {
namespace {

constexpr size_t kLongestName = 64;

struct Vocabulary {
  Statistic statistic;
  std::string_view names;
  std::string_view hints;
};

constexpr Vocabulary kVocabularies[] = {
    {Statistic::Total,
     "total|totals|grand total|subtotal|sub total|sum|sums|summary|gesamt|insgesamt|summe|gesamtsumme|"
     "gesamtergebnis|somme|total général|total general|totale|totaal|suma|soma|summa|razem|toplam|итого|"
     "всего|сумма|合計|総計|合计|总计|합계|∑",
     "all|overall|result|σ"},
    {Statistic::Mean,
     "mean|means|average|averages|avg|mittelwert|durchschnitt|moyenne|promedio|média|gemiddelde|среднее|"
     "平均|평균|⌀|ø",
     "media"},
    {Statistic::Median, "median", "25%|50%|75%"},
    {Statistic::Spread, "std|stdev|stddev|std dev|st dev|standard deviation|standard error|variance",
     "sd|var"},
    {Statistic::Least, "minimum", "min"},
    {Statistic::Most, "maximum", "max"},
    {Statistic::Count, "count", "counts"}};

using Glossary = std::unordered_map<std::string_view, SummaryWord>;

Glossary make_glossary() {
  Glossary glossary;
  for (const Vocabulary& vocabulary : kVocabularies)
    for (const bool is_hint : {false, true})
      for (std::string_view list = is_hint ? vocabulary.hints : vocabulary.names; !list.empty();) {
        const std::string_view word = list.substr(0, list.find('|'));
        glossary[word] = {vocabulary.statistic, is_hint};
        list.remove_prefix(std::min(word.size() + 1, list.size()));
      }
  return glossary;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words{""};
  for (const char letter : text) {
    if (std::string_view(" .,:;=()[]*_-/").find(letter) == std::string_view::npos) {
      words.back() += letter;
    } else {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

std::optional<SummaryWord> summary_word_in(std::string_view cell) {
  if (cell.size() > kLongestName || cell.find_first_not_of("0123456789.,:+-/ ") == std::string_view::npos)
    return std::nullopt;
  const std::string text = caseless_form(cell);
  std::string name;  // without a remark, such as that of "Total (kg)"
  for (const std::string& word : words_of(text.substr(0, text.find_first_of(":([", 1))))
    name += (name.empty() ? "" : " ") + word;
  static const Glossary& glossary = *new Glossary(make_glossary());  // it outlives code that runs at exit
  if (const auto entry = glossary.find(name); entry != glossary.end()) return entry->second;
  for (const std::string& word : words_of(text))
    if (const auto entry = glossary.find(word); entry != glossary.end())
      return SummaryWord{entry->second.statistic, true};
  return std::nullopt;
}

}  // namespace gradus::detail
