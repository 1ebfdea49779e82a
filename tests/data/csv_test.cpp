#include <gradus/data/data.h>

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

float read_cell(const std::string& cell, std::optional<char> decimal = {}) {
  return read("x;kind\n" + cell + ";a", {.label = "kind", .decimal = decimal}).inputs.item<float>();
}

}  // namespace

TEST_CASE("a table reads the same however a spreadsheet saved it") {
  for (const char* text : {
           "width,kind,mass\n1.5,pear,1200\n-2,crème,0.25\n",
           "width,kind,mass\n1.5,pear,1200\n-2,crème,0.25",
           "\ufeffwidth,kind,mass\r\n1.5,pear,1200\r\n-2,crème,0.25\r\n",
           "width,kind,mass\r1.5,pear,1200\r-2,crème,0.25\r",
           "\"width\",\"kind\",\"mass\"\n\"1.5\",\"pear\",\"1,200\"\n\"-2\",\"crème\",\"0.25\"\n",
           "width,kind,mass\n\"1,5\",pear,1200\n-2,crème,\"0,25\"\n",
           "width;kind;mass\n1,5;pear;1.200\n-2;crème;0,25\n",
           "sep=;\nwidth;kind;mass\n1.5;pear;1'200\n-2;crème;.25\n",
           "width\tkind\tmass\n1,5\tpear\t1\u00a0200\n\u22122\tcrème\t25%\n",
           "width|kind|mass\n+1.5|pear|1.2E+03\n-2.|crème|2.5e-1\n",
           "\nwidth,kind,mass,,\n,,,,\n1.5,pear,1200,,\n \n-2,crème,0.25,,\n\n",
           "Fruit; \"as weighed, 2024,,\nkind\n\nwidth,kind,mass\n1.5,pear,1200\n-2,crème,0.25\n",
           " width , KIND ,mass\n 1.5 , \"pear\" , 1200\n-2,crème\u00a0,0.25\n",
           ",width,kind,mass\n0,1.5,pear,1200\n1,-2,crème,0.25\n",
       }) {
    INFO(std::string(text));
    const data::CsvDataset table = read(text);
    CHECK(is_identical(table.inputs, tensor({{1.5, 1200.0}, {-2.0, 0.25}})));
    CHECK(is_identical(table.targets, tensor({1, 0})));
    CHECK(table.features == Names{"width", "mass"});
    CHECK(table.classes == Names{"crème", "pear"});
  }
}

TEST_CASE("columns are picked by name, and the others may hold anything") {
  const std::string text = "a,note,b,c\n1,\"x, \"\"y\"\"\nz\",2,TRUE\n4,5\" nail,5,false\n";
  const data::CsvDataset table = read(text, {.features = {"c", "a"}, .targets = {"b"}});
  CHECK(is_identical(table.inputs, tensor({{1.0, 1.0}, {0.0, 4.0}})));
  CHECK(is_identical(table.targets, tensor({{2.0}, {5.0}})));
  CHECK_FALSE(read(text, {.features = {"a"}}).targets.defined());
  CHECK(read(text, {.features = {"a"}, .label = "note"}).classes == Names{"5\" nail", "x, \"y\"\nz"});
}

TEST_CASE("thousands of columns are picked by name, and an exact name beats one in another case") {
  constexpr int kColumns = 5000;
  std::string header = "kind";
  std::string row = "a";
  Names reversed(kColumns);
  for (int column = 0; column < kColumns; ++column) {
    header += ",gene" + std::to_string(column);
    row += ',' + std::to_string(column);
    reversed[static_cast<size_t>(kColumns - 1 - column)] = "Gene" + std::to_string(column);
  }
  const data::CsvDataset table = read(header + '\n' + row, {.features = reversed, .label = "kind"});
  CHECK(is_identical(table.inputs[0], flip(arange(kColumns), 0).to(DType::Float32)));
  CHECK(holds(read("x,X\n1,2\n", {.features = {"X", "x"}}).inputs, {{2, 1}}));
}

TEST_CASE("classes are sorted, by value if they are numbers, unless they are given") {
  const std::string text = "x,kind\n0,10\n0,9\n0,-1\n";
  CHECK(read(text).classes == Names{"-1", "9", "10"});
  CHECK(holds(read(text).targets, {2, 1, 0}));
  CHECK(holds(read(text, {.label = "kind", .classes = {"9", "8", "-1", "10"}}).targets, {3, 0, 2}));
  CHECK_ERROR(read(text, {.label = "kind", .classes = {"10"}}), "row 3, column B ('kind'): '9' is none of");
}

TEST_CASE("two spellings of what may be one class are refused, unless both are given") {
  CHECK_ERROR(read("x,kind\n0,pear\n0,Pear"), "row 3, column B ('kind'): 'Pear' may be the class 'pear'");
  CHECK_ERROR(read("x,kind\n0,pear\n0,pear."), "'pear.' may be the class 'pear'");
  CHECK_ERROR(read("x,kind\n0,1\n0,1.0"), "'1.0' may be the class '1'");
  CHECK(holds(read("x,kind\n0,a\n0,A", {.label = "kind", .classes = {"a", "A"}}).targets, {0, 1}));
}

TEST_CASE("a file without a header takes its names from the options") {
  CHECK(holds(read("1,5;a\n2;b\n", {.label = "kind", .header = {"x", "kind"}}).inputs, {{1.5}, {2}}));
  CHECK_ERROR(read("1,2,a\n", {.label = "kind", .header = {"x", "kind"}}), "does not have the 2 cells");
}

TEST_CASE("a number that can be read in two ways is never guessed") {
  CHECK_ERROR(read_cell("1.234"), "row 2, column A ('x'): '1.234' may be 1.234 or 1234; set the option");
  CHECK_ERROR(read("x,kind\n\"1,234\",a"), "'1,234' may be 1234 or 1.234");
  CHECK(read_cell("1.234", '.') == 1.234F);
  CHECK(read_cell("1.234", ',') == 1234);
  CHECK(read_cell("0,234") == 0.234F);
  CHECK(read_cell("1.234.567") == 1234567);
  CHECK(read("x,kind\n1.234,a").inputs.item<float>() == 1.234F);
  CHECK_ERROR(read("x;kind\n1,5;a\n2.5;a"), "'2.5' is not a number with this file's decimal mark ','");
}

TEST_CASE("a bad cell is reported with its row and column") {
  CHECK_ERROR(read("Title\n\nx,y,kind\n1,2,a\n3,,b"), "table.csv': row 5, column B ('y'): the cell is empty");
  CHECK_ERROR(read("x,y,kind\n1,2"), "row 2, column C ('kind'): the cell is empty");
  for (const char* cell :
       {"N/A", "nan", "inf", "-", ".", "1e", "+-1", "0x10", "1 2", "1.2.3", "$5", "2024-01-02"})
    CHECK_ERROR(read_cell(cell), ("row 2, column A ('x'): '"s + cell + "' is not a number").c_str());
  CHECK_ERROR(read_cell("1e39"), "too large for float32");
  CHECK_ERROR(read("x,kind\n1,5,a"), "row 2 has 3 cells, but the header has 2");
  CHECK_ERROR(read("x,kind\n1,\"a\n2,b\n"), "row 2 has a quote that does not close");
  CHECK_ERROR(read("x,kind\n1,\"a\n2,\"b\"\n"), "row 2 has a quote that does not close");
  CHECK_ERROR(read("x,,kind\n1,2,a"), "row 2, column B: the column has no name");
}

TEST_CASE("a file that is not such a table is explained") {
  CHECK_ERROR(read(""), "it is empty");
  CHECK_ERROR(read("x,kind\n"), "no rows below its header");
  CHECK_ERROR(read("Title\nx;type\n1,5;a"), "it has no column 'kind', only 'x', 'type'");
  CHECK_ERROR(read("kind,x,kind\n1,2,3"), "columns A and C are both named 'kind'");
  CHECK_ERROR(read("kind\na"), "no column left for the features");
  CHECK_ERROR(read("x,kind\n1,cr\xe8me"), "its encoding is not UTF-8: line 2 has the byte 0xe8");
  CHECK_ERROR(read("\xff\xfex\0,\0"s), "its encoding is not UTF-8");
  CHECK_ERROR(read("x\0,\0"s), "its encoding is not UTF-8");
  CHECK_ERROR(read("PK\x03\x04"), "it is a workbook");
  CHECK_ERROR(read("x\n1", {}), "the options name no column");
  CHECK_ERROR(read("x\n1", {.label = "x", .targets = {"x"}}), "not both");
}
