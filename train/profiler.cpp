#include <gradus/core/internal/display.h>
#include <gradus/io/internal/file.h>
#include <gradus/train/internal/timeline.h>

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

namespace gradus::train {
namespace {

using detail::Timeline;

double total_of(const ProfileEntry& entry) { return entry.seconds + entry.backward_seconds; }

std::vector<ProfileEntry> slowest_first(const Timeline::Entries& entries) {
  std::vector<ProfileEntry> sorted(entries.size());
  std::ranges::transform(entries, sorted.begin(), &Timeline::Entries::value_type::second);
  std::ranges::sort(sorted, std::greater{}, total_of);
  return sorted;
}

// Quotes and backslashes are all that is left for fmt to escape, which it does as JSON would.
std::string as_json(const Timeline::Event& event) {
  constexpr std::array kCategories{"forward", "backward", "scope"};
  const char* suffix = event.kind == Timeline::Kind::Backward ? " backward" : "";
  return fmt::format(
      R"({{"name":{:?},"cat":"{}","ph":"X","pid":0,"tid":0,"ts":{:.3f},"dur":{:.3f},"args":{{{}}}}})",
      detail::printable(event.entry->name) + suffix, kCategories[static_cast<size_t>(event.kind)],
      event.start * 1e6, event.seconds * 1e6,
      event.shape ? fmt::format(R"("output":"{}")", *event.shape) : "");
}

}  // namespace

Profiler::Profiler() : timeline_(std::make_unique<Timeline>()) {}

Profiler::~Profiler() = default;

std::vector<ProfileEntry> Profiler::ops() const { return slowest_first(timeline_->ops()); }

std::vector<ProfileEntry> Profiler::scopes() const { return slowest_first(timeline_->scopes()); }

double Profiler::elapsed() const { return timeline_->now(); }

void Profiler::export_chrome_trace(const std::string& path) const {
  detail::naming_file("export_chrome_trace", path, [&] {
    detail::OutputFile file(path);
    const auto write = [&](std::string_view text) { file.write(text.data(), text.size()); };
    write(R"({"traceEvents":[)");
    const char* separator = "\n";
    for (const Timeline::Event& event : timeline_->events())
      write(std::exchange(separator, ",\n") + as_json(event));
    write("\n]}\n");
    file.commit();
  });
}

std::string to_string(const Profiler& profiler) {
  const double elapsed = profiler.elapsed();
  const auto milliseconds = [](double seconds) { return fmt::format("{:.3f}", seconds * 1e3); };
  const auto share = [&](double seconds) { return fmt::format("{:.1f}%", 100 * seconds / elapsed); };
  std::vector<detail::TableRow> rows{{"op", "calls", "forward ms", "backward ms", "total ms", "share"}, {}};
  double in_ops = 0;
  for (const ProfileEntry& op : profiler.ops()) {
    in_ops += total_of(op);
    rows.push_back({op.name, detail::with_commas(std::max(op.calls, op.backward_calls)),
                    milliseconds(op.seconds), milliseconds(op.backward_seconds), milliseconds(total_of(op)),
                    share(total_of(op))});
  }
  rows.push_back({"(outside ops)", "", "", "", milliseconds(elapsed - in_ops), share(elapsed - in_ops)});
  const std::vector<ProfileEntry> scopes = profiler.scopes();
  if (!scopes.empty()) rows.emplace_back();
  for (const ProfileEntry& scope : scopes)
    rows.push_back({scope.name, detail::with_commas(scope.calls), "", "", milliseconds(scope.seconds),
                    share(scope.seconds)});
  return detail::format_table(std::move(rows), 1);
}

std::ostream& operator<<(std::ostream& stream, const Profiler& profiler) {
  return stream << to_string(profiler);
}

}  // namespace gradus::train
