// Holds the sources to the rules of the architecture, by reading their includes.
#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace {

namespace fs = std::filesystem;

/// A folder may include itself, and the folders with a lower number.
const std::map<std::string, int> kLayers{{"core", 0},  {"kernels", 1},    {"autograd", 2}, {"ops", 3},
                                         {"io", 4},    {"nn", 5},         {"optim", 5},    {"data", 5},
                                         {"train", 6}, {"distributed", 6}};

constexpr std::string_view kOwnPrefix = "<gradus/";

/// What a file includes, each with its opening bracket or quote.
std::vector<std::string> includes_of(const fs::path& file) {
  std::ifstream stream(file);
  REQUIRE_MESSAGE(stream.is_open(), "cannot read ", file);
  std::vector<std::string> includes;
  for (std::string line; std::getline(stream, line);) {
    const size_t start = line.find_first_of("<\"");
    if (line.starts_with("#include") && start != std::string::npos)
      includes.push_back(line.substr(start, line.find_first_of(">\"", start + 1) - start));
  }
  return includes;
}

bool is_private(const std::string& header) {
  return header.starts_with("kernels/") || header.find("/internal/") != std::string::npos;
}

/// The headers that a user's includes reach.
std::set<std::string> reached_headers() {
  std::set<std::string> reached;
  for (std::vector<std::string> waiting{"gradus.h", "core/format.h", "distributed/distributed.h"};
       !waiting.empty();) {
    const std::string header = waiting.back();
    waiting.pop_back();
    if (!reached.insert(header).second) continue;
    for (const std::string& include : includes_of(header))
      if (include.starts_with(kOwnPrefix)) waiting.push_back(include.substr(kOwnPrefix.size()));
  }
  return reached;
}

void check_layering(const fs::path& file, const std::string& folder) {
  for (const std::string& include : includes_of(file)) {
    INFO(file, " includes ", include);
    CHECK_MESSAGE((include.starts_with('<') && include.find("..") == std::string::npos),
                  "write <gradus/...>");
    if (!include.starts_with(kOwnPrefix)) continue;
    const std::string used = fs::path(include.substr(kOwnPrefix.size())).begin()->string();
    CHECK((used == folder || (kLayers.contains(used) && kLayers.at(used) < kLayers.at(folder))));
  }
}

}  // namespace

TEST_CASE("each folder includes only the folders below it") {
  REQUIRE_MESSAGE(fs::exists("gradus.h"), "run the tests from the top of the repository");
  for (const auto& [folder, layer] : kLayers) {
    if (!fs::exists(folder)) continue;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
      if (entry.is_regular_file()) check_layering(entry.path(), folder);
  }
}

TEST_CASE("a header's path tells whether users reach it") {
  const std::set<std::string> reached = reached_headers();
  for (const auto& [folder, layer] : kLayers)
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
      if (const fs::path& file = entry.path(); file.extension() == ".h")
        CHECK_MESSAGE(reached.contains(file) != is_private(file), file);
}

TEST_CASE("public headers include no other library and no heavy standard header") {
  const std::set<std::string> heavy{"<algorithm", "<chrono",   "<filesystem", "<fstream",
                                    "<future",    "<iostream", "<random",     "<ranges",
                                    "<regex",     "<sstream",  "<thread"};
  std::set<std::string> headers = reached_headers();
  headers.erase("core/format.h");  // which users opt into
  REQUIRE(headers.contains("core/shape.h"));
  for (const std::string& header : headers)
    for (const std::string& include : includes_of(header)) {
      INFO(header, " includes ", include);
      const bool is_standard = include.find_first_of("./") == std::string::npos;
      CHECK((is_standard || include.starts_with(kOwnPrefix)));
      CHECK_FALSE(heavy.contains(include));
    }
}
