// What in a table is a class, and what is no example.
#include <gradus/data/data.h>

#include <algorithm>

#include "support/files.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;
using namespace std::string_literals;

namespace {

using Names = std::vector<std::string>;

data::CsvDataset read(const std::string& text, const data::CsvOptions& options = {.label = "kind"}) {
  const TemporaryFolder folder;
  write_file(folder / "table.csv", text);
  return {folder / "table.csv", options};
}

const data::CsvOptions kRegression{.features = {"x"}, .targets = {"y"}};
const std::string kShops = "shop,x,y\nA,1.25,20\nB,3.5,7\nC,2.75,11\n";
const std::string kHeader = "a,b,kind\n";
const std::string kPets = "1.5,20,cat\n2.25,31,dog\n4.1,17,cat\n3.3,45,dog\n7.7,12,cat\n";

}  // namespace

TEST_CASE("names that Unicode can encode in several ways are one class, or one column") {
  const data::CsvDataset table = read(
      "x,kind\n0,Zu\u0308rich\n0,Z\u00fcrich\n0,\uff22ern\n0,Bern\u200b\n0,\u3000Bern\n0,Bern\n0,m\u00b2\n");
  CHECK(table.classes == Names{"Bern", "Z\u00fcrich", "m\u00b2"});
  CHECK(holds(table.targets, {1, 1, 0, 0, 0, 0, 2}));
  CHECK(holds(read("x,kind\n0,A\u0308pfel\n0,Birne\n").targets, {1, 0}));
  CHECK(holds(read("x,kind\n0,\uff11\uff10\n0,9\n").targets, {1, 0}));
  CHECK(holds(read("x,kind\n0,e\u0301\n", {.label = "kind", .classes = {"e", "\u00e9"}}).targets, {1}));
  CHECK(read("x,GRO\u0308SSE\n0,a\n", {.label = "Gr\u00f6\u00dfe"}).size() == 1);
  CHECK_ERROR(read("x,kind\n0,\u00e9t\u00e9\n0,E\u0301te\u0301"), "may be the class '\u00e9t\u00e9'");
  CHECK_ERROR(read("x,kind\n0,red pear\n0,\"red \npear\""), "may be the class 'red pear'");
  CHECK_ERROR(read("x,kind\n0,a", {.label = "kind", .classes = {"\u00e9", "e\u0301"}}), "twice");
}

TEST_CASE("a missing label is no class, however it is spelled, unless it is given as one") {
  for (const char* label : {"nan", "NaN", "-nan", "NA", "N/A", "n/a", "<NA>", "#N/A", "#DIV/0!", "NULL",
                            "None", "\\N", "?", "-", "\u2014", ".", "missing", "\uff2e\uff21", "\u200b"})
    CHECK_ERROR(read("x,kind\n1,cat\n5,"s + label + "\n2,dog\n"),
                ("row 3, column B ('kind'): '"s + label + "' stands for a missing label").c_str());
  for (const char* label : {"none", "unknown", "inf"}) {
    CHECK_ERROR(read("x,kind\n1,0\n5,"s + label + "\n2,1\n"), "row 3, column B ('kind')");
    CHECK(read("x,kind\n1,mild\n5,"s + label + "\n2,severe\n").classes.size() == 3);
  }
  CHECK(read("x,kind\n1,Na\n5,K\n2,+\n3,-").classes.size() == 4);
  CHECK(holds(read("x,kind\n1,NA\n5,EU\n", {.label = "kind", .classes = {"EU", "NA"}}).targets, {1, 0}));
}

TEST_CASE("a row under the data that names a summary is refused") {
  for (const std::string row :
       {"Total,7.5,38", "TOTAL:,8,40", "Grand Total,2.5,12.7", "Sum (kg),0,38", "Total,9,9", "mean,2.5,13",
        "Average,0,12.67", "Std. Dev.,1.15,6.7", "Variance,0.875,29.6", "Median,2.75,11", "Minimum,1.25,7",
        "Gesamt,7.5,38", "\u5408\u8a08,7.5,38"}) {
    const std::string message = "row 5 has '" + row.substr(0, row.find(',')) + "', and so is a summary";
    CHECK_ERROR(read(kShops + row, kRegression), message.c_str());
    CHECK_ERROR(read(kShops + row, {.label = "shop"}), message.c_str());
  }
  CHECK_ERROR(read(kHeader + kPets + "3.8,25,\u00d8"), "row 7 has '\u00d8'");
  CHECK_ERROR(read(kShops + "Total,,38", kRegression), "row 5, column B ('x'): the cell is empty");
  CHECK_ERROR(read("x,kind\n1,cat\n2,dog\n\n3,Total\n"), "row 5 has 'Total'");
  CHECK_ERROR(read("x,kind\n1,cat\n1,Total\n"), "row 3 has 'Total'");
  CHECK_ERROR(read(kShops + "All shops,7.5,38\n", kRegression), "row 5 has 'All shops'");
  CHECK_ERROR(read(kShops + "Max,3.5,20\n", kRegression), "row 5 has 'Max'");
  CHECK_ERROR(read(kShops + "count,3,3\nstd,1.1,6.7\n25%,2,9\nmax,3.5,20\n", kRegression),
              "row 5 has 'count'");
  CHECK_ERROR(read(kShops + "Total,7.5,38\nD,1,2\nE,4,4\nTotal,5,6\n", kRegression), "row 8 has 'Total'");
}

TEST_CASE("a total is refused wherever it stands") {
  for (const std::string total :
       {"18.85,125,Total\n", "19,0,Total\n", "18.85,125,All pets\n", "3.77,25,Mean\n"}) {
    CHECK_ERROR(read(kHeader + total + kPets), "row 2 has '");
    CHECK_ERROR(read(kHeader + kPets + total + kPets + kPets + kPets), "row 7 has '");
  }
  CHECK_ERROR(read(kHeader + kPets + "37.7,250,Total\n" + kPets), "row 7 has 'Total'");
  const std::string group = "18.85,125,Subtotal\n" + kPets;
  CHECK_ERROR(read(kHeader + group + group), "has 'Subtotal'");
  CHECK_ERROR(read("x,kind\n1,a\n2,a\n3,Total\n7,b\n7,Total\n10,Total\n"), "has 'Total'");
}

TEST_CASE("a row under the data that only its numbers show to be a summary is refused") {
  for (const char* rows : {",7.5,38", ",2.5,12.67", "Everything,7.5,12.667", ",7.5,38\n,2.5,12.7"})
    CHECK_ERROR(read(kShops + rows, kRegression), "row 5 holds the sums or the means");
  CHECK_ERROR(read("x,kind\n1,a\n5,b\n2,a\n8,Together\n"), "row 5 holds the sums");
  CHECK_ERROR(read(kHeader + kPets + "3.8,25,Snitt"), "row 7 holds the sums or the means");
  std::string numbered = "x,y\n";
  for (int row = 1; row <= 1000; ++row) numbered += std::to_string(row) + ",0.1\n";
  CHECK_ERROR(read(numbered + "1001,100\n", kRegression), "row 1002 holds the sums");
  CHECK(read(numbered + "1001,100\n", {.targets = {"y"}, .refuse_summaries = false}).size() == 1001);
}

TEST_CASE("honest rows are not taken for summaries") {
  CHECK(read("kind,x\npartial,1\ntotal,2\n").size() == 2);
  CHECK(read("kind,x\ntotal,5\npartial,1\npartial,7\ntotal,2\n").size() == 4);
  CHECK(read("kind,x\nbad,1\npoor,3\naverage,2\ngood,9\n").size() == 4);
  CHECK(read("kind,x\npoor,1\ngood,3\naverage,2\n", {.label = "kind", .classes = {"poor", "average", "good"}})
            .size() == 3);
  for (const char* name : {"Max", "Total Recall", "Totally"})
    CHECK(read(kShops + name + ",2,9\n", kRegression).size() == 4);
  for (const char* rows : {"1,10\n2,20\n3,30", "1,2\n3,6\n2,4", "-1,1\n1,-1\n1,1\n-1,-1\n0,0",
                           "0.5,1\n0.5,1\n0.5,1\n0.5,1", "1,9\n2,4\n3,7\n6,5"})
    CHECK(read("x,y\n"s + rows, kRegression).size() == 1 + std::ranges::count(std::string(rows), '\n'));
}

TEST_CASE("a word that the numbers do not bear out, or that ordinary rows share, names no summary") {
  for (const char* last : {"Max,3,b", "Max,5,b", "Max,3,c", "Min,3,c", "Median,4,b"})
    CHECK(read("name,x,y\nAnna,1,a\nBob,5,b\nCy,2,a\n"s + last, {.features = {"x"}, .label = "y"}).size() ==
          4);
  CHECK(read("x,kind\n1,Good\n2,Good\n5,Poor\n7,Poor\n9,Average\n11,Average\n").classes.size() == 3);
  CHECK(read("x,kind\n1,Good\n2,Good\n5,Poor\n7,Poor\n4,Average\n4,Average\n").classes.size() == 3);
  CHECK(read("x,kind\n1,Good\n2,Good\n5,Poor\n7,Poor\n9,Average\n").classes.size() == 3);
  for (const char* rows : {"5,Total\n7,Total\n", "3,Total\n7,Total\n"})
    CHECK(read("x,kind\n1,Partial\n2,Partial\n"s + rows).classes.size() == 2);
}
