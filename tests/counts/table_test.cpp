#include "dnadice/counts/table.hpp"

#include <random>

#include "catch.hpp"
#include "dnadice/counts/model.hpp"
#include "dnadice/support/progress.hpp"

namespace dnadice::counts {
namespace {

const std::vector<double> plain_cells{30, 10, 20, 20, 10, 30};

struct table_read {
  std::vector<double> cells;
  std::string notes;
};

table_read read_for(const std::string& name, std::string_view text,
                    const table_layout& layout = {}) {
  table_read found;
  const job_scope job({.on_note = [&](std::string_view note) { found.notes += note; }});
  const auto data = [&](const tally&) { return parse_table(text, "t.csv", layout); };
  found.cells = mle(open_model(name), data, {.bootstrap = 0}).data.values;
  return found;
}

}  // namespace

TEST_CASE("a margin is known by its sums, and is named when it is left out") {
  for (const char* text : {"x,yes,no,\na1,30,10,40\nb,20,20,40\nd,10,30,40\n,60,60,120",
                           "x,N,yes,no\nu,40,30,10\nv,40,20,20\nw,40,10,30",
                           "x;yes;Summe;no\nGesamt;60;120;60\nu;30;40;10\nv;20;40;20\nw;10;40;30",
                           "x,yes,no,n,note\nu,30,10,40,p\nv,20,20,40,\nw,10,30,40,q",
                           "x,yes,no\nu,30,10\nv,20,20\nboth,50,30\nw,10,30\nN,60,60",
                           "30 10 40\n20 20 40\n10 30 40\n60 60 120",
                           "x,yes,no\n10,30,10\n20,20,20\n50,10,30\nall,60,60"}) {
    INFO(text);
    const table_read found = read_for("independence", text);
    CHECK(found.cells == plain_cells);
    CHECK_THAT(found.notes, contains("left out as a total"));
  }
}

TEST_CASE("what does not add up, or what the model needs, is counted") {
  CHECK(read_for("independence", "x,some,all\nu,30,10\nv,20,20\nSum,10,30").cells == plain_cells);
  const char* genotypes = "x,AA,Aa,aa\nu,1,4,3\nv,2,7,5";
  CHECK(read_for("independence:2x3", genotypes).cells.size() == 6);
  CHECK(read_for("coin-tree", "25,50,25").cells.size() == 3);
  CHECK(read_for("coin-tree", "count\n25\n50\n25").cells.size() == 3);
  CHECK(read_for("independence", "1,4,3\n2,7,5", {.totals = false}).cells.size() == 6);
}

TEST_CASE("two readings are refused, unless the model or the layout picks one") {
  const auto check = [](const char* text, const char* problem, const table_layout& layout) {
    INFO(text);
    CHECK_THROWS_WITH(read_for("independence", text), contains(problem));
    CHECK(read_for("independence", text, layout).cells == plain_cells);
    const table_read by_shape = read_for("independence:3x2", text);
    CHECK(by_shape.cells == plain_cells);
    CHECK_FALSE(by_shape.notes.empty());
  };
  check("chr,yes,no\n21,30,10\n20,20,20\n22,10,30", "names of rows", {.row_names = true});
  check("1,30,10\n2,20,20\n3,10,30", "names of rows", {.row_names = true});
  check("x,5,50\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("x,2021,2020\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("0,1\n30,10\n20,20\n10,30", "names of columns", {.header = true});
  check("n,Columns,\nRows,5,50\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("chr,yes,no\n1,30,10\n1,20,20\n2,10,30", "under 'chr'", {.row_names = true});
  check("x,rep,yes,no\nu,1,30,10\nu,2,20,20\nw,1,10,30", "under 'rep'", {.row_names = true});
  check("x,t,yes,no\nu,2001,30,10\nv,2002,20,20\nw,2003,10,30", "under 't'", {.row_names = true});
  check("yes,no,year\n30,10,1990\n20,20,1995\n10,30,2000", "under 'year'", {.row_names = true});
  check("x,t,yes,no\nu,2011,30,10\nv,1998,20,20\nw,1998,10,30", "under 't'", {.row_names = true});
  check("x,yes,no,t\nu,30,10,40213\nv,20,20,10877\nw,10,30,22190", "'t'", {.row_names = true});
  check("x,k,yes,no\nu,1,30,10\nv,2,20,20\nw,3,10,30", "under 'k'", {.row_names = true});
  check("x,mouseID,yes,no\nu,7,30,10\nv,31,20,20\nw,12,10,30", "'mouseID'", {.row_names = true});
  check("7,u,30,10\n31,v,20,20\n12,w,10,30", "names of rows", {.row_names = true});
  check("# mg yes no\n10 30 10\n20 20 20\n50 10 30", "under 'mg'", {.row_names = true});
  check("# t\tyes\tno\n50\t30\t10\n5\t20\t20\n20\t10\t30", "under 't'", {.row_names = true});
  check("# id yes no\n7,30,10\n31,20,20\n12,10,30", "under 'id'", {.row_names = true});
  check("dose,50,5\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("x,100,10\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("# yes\tno\n10\t30\t10\n20\t20\t20\n50\t10\t30", "names of rows", {.row_names = true});
  check(",yes,no,n,q\nu,30,10,40,75\nv,20,20,40,50\nw,10,30,40,25", "'q' may be", {.totals = true});
  check("# mice, treated, all\nx,5,50\nu,30,10\nv,20,20\nw,10,30", "of columns", {.header = true});
  check("sick,1,0\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("n,Columns,\nRows,50,5\nu,30,10\nv,20,20\nw,10,30", "names of columns", {.header = true});
  check("2020,2010\n30,10\n20,20\n10,30", "names of columns", {.header = true});
  check("2,1\n30,10\n20,20\n10,30", "names of columns", {.header = true});
  check(",yes,no,Anteil\nu,30,10,75\nv,20,20,50\nw,10,30,25", "'Anteil' may be", {.totals = true});
  check(",yes,no,z\nu,30,10,1.1\nv,20,20,0\nw,10,30,-1.1", "'z' may be", {.totals = true});
  check("x,yes,no\nu,30,10\nv,20,20\nw,10,30\nSchnitt,20,20", "t.csv:5: the row", {.totals = true});
  check("x,yes,no\nu,30,10\nv,20,20\nw,10,30\nSD,10,10", "'SD' may be counts", {.totals = true});
  check("x,yes,no\nu,30,10\nv,20,20\nw,10,30\nTotal,61,60", "not the sum", {.totals = true});
}

TEST_CASE("a header of falling numbers is not counted") {
  const char* text = "mM,100,10,1\nu,30,10,5\nv,20,20,6\nw,10,30,7";
  CHECK_THROWS_WITH(read_for("independence", text), contains("names of columns"));
  CHECK(read_for("independence", text, {.header = true}).cells.front() == 30);
}

TEST_CASE("a mean or percentage that its name and values both show is left out") {
  for (const char* text :
       {",yes,no,% yes\nu,30,10,75\nv,20,20,50\nw,10,30,25",
        "x,yes,%,no,%\nu,30,50.0,10,16.7\nv,20,33.3,20,33.3\nw,10,16.7,30,50.0",
        "x,yes,no,n,pct\nu,30,10,40,33\nv,20,20,40,33\nw,10,30,40,33\nTotal,60,60,120,100",
        "x,yes,no,Mean\nu,30,10,20\nv,20,20,20\nw,10,30,20\nAverage,20,20,20",
        "x,yes,no\nu,30,10\nv,20,20\nw,10,30\nAverage,20,20\nTotal,60,60",
        "x,yes,no\nu,30,10\nv,20,20\nw,10,30\nAverage,20,20\nSum,60,60",
        "x,yes,no\nu,30,10\nv,20,20\nw,10,30\nAverage,20,20\nMedian,20,20",
        "x,yes,no\nu,30,10\nv,20,20\nw,10,30\nAll,60,60\nPercent,50,50"}) {
    INFO(text);
    const table_read found = read_for("independence", text);
    CHECK(found.cells == plain_cells);
    CHECK_THAT(found.notes, contains("left out as a mean or percentage"));
  }
  CHECK_THROWS_WITH(read_for("independence", "x,n,%\nu,30,50\nv,20,33\nw,10,17"),
                    contains("no table"));
}

TEST_CASE("lines that a total sums are counts, whatever their names and values") {
  CHECK(read_for("independence", "g,a,b\nx,20,30\ny,40,60\nTotal,60,90").cells.back() == 60);
  const char* states = "state,yes,no\nND,30,10\nSD,20,20\nMN,10,30\nTotal,60,60";
  CHECK(read_for("independence", states).cells == plain_cells);
}

TEST_CASE("an average among ratings is not left out for its values") {
  for (const char* text :
       {"rating,a,b\nPoor,10,30\nFair,31,20\nAverage,20,25\nGood,8,9",
        "rating,a,b\nPoor,10.5,30.5\nFair,30.5,20.5\nAverage,20.5,25.5\nGood,8.5,9.5",
        "rating,a,b\nPoor,0.08,0.14\nFair,0.12,0.16\nAverage,0.14,0.11\nGood,0.16,0.09",
        // Here Good is also the sum of Poor and Fair.
        "rating,a,b\nPoor,10,30\nFair,30,20\nAverage,20,25\nGood,40,50",
        "group,Poor,Fair,Average,Good\nm,1,3,2,4\nf,2,3,3,5"}) {
    INFO(text);
    CHECK_THROWS_WITH(read_for("independence", text), contains("may be counts"));
    CHECK(read_for("independence", text, {.totals = false}).cells.size() == 8);
  }
}

TEST_CASE("an average with fractions among whole counts is a mean wherever it stands") {
  const char* text = "x,a,b\nu,10,30\nv,31,21\nAverage,20.5,25.5\nw,8,9";
  CHECK(read_for("independence", text).cells.size() == 6);
}

TEST_CASE("plain tables of counts need no option") {
  for (const char* text : {"low,30,10\nmid,20,20\nhigh,10,30", "# our counts\n30 10\n20 20\n10 30",
                           "# dose, by outcome, 2024\nx,yes,no\nu,30,10\nv,20,20\nw,10,30",
                           "x,yes,no\npoor,30,10\naverage,20,20\ngood,10,30",
                           "x,yes,no\nnone,30,10\nsham,20,20\n5%,10,30"}) {
    INFO(text);
    const table_read found = read_for("independence", text);
    CHECK(found.cells == plain_cells);
    CHECK(found.notes.empty());
  }
  for (const char* text : {"# counts of mice\n30 10 5\n20 20 6\n10 30 7", "1,2,3\n4,5,6\n7,8,9",
                           "V1,V2,V3\n9,5,6\n7,8,9\n3,1,4", "r1,5,10,30\nr2,6,20,20\nr3,7,30,10",
                           "cases,120,60,20\nkin,150,40,10\nothers,90,50,9",
                           "x,p,q,r\nu,10,20,30\nv,30,20,10\nw,20,20,20",
                           "x,p,q,r\nu,1.5,2.25,3\nv,4.5,5,6.1\nw,7,8.5,9.5"}) {
    INFO(text);
    CHECK(read_for("independence", text).cells.size() == 9);
  }
}

TEST_CASE("few random tables are refused by chance") {
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const std::size_t rows = 2 + random() % 5, columns = 2 + random() % 4;
    const std::size_t top = std::array{30, 100, 3000}[trial % 3];
    std::string text = "x";
    for (std::size_t k = 0; k < columns; ++k) text += fmt::format(",c{}", k);
    for (std::size_t k = 0; k < rows * columns; ++k)
      text += fmt::format("{},{}", k % columns == 0 ? fmt::format("\nr{}", k) : "", random() % top);
    try {
      choose_reading(parse_table(text, "t.csv"),
                     [](const table& each) { return each.rows > 1 && each.columns > 1; });
    } catch (const error&) {
      ++refused;
    }
  }
  CHECK(refused <= 3);
}

TEST_CASE("tables are read as R, pandas, Excel and Stata write them") {
  const std::string text = GENERATE(
      "\"0\" \"1\"\n\"1\" 30 10\n\"2\" 20 20\n\"3\" 10 30",
      "# dose,0,1\n10,30,10\n20,20,20\n50,10,30",
      "0 1 Sum\n1 30 10 40\n2 20 20 40\n3 10 30 40\nSum 60 60 120",
      "     [,1] [,2]\n[1,]   30   10\n[2,]   20   20\n[3,]   10   30",
      "dose,0,1,All\nu,30,10,40\nv,20,20,40\nw,10,30,40\nAll,60,60,120",
      "sick  0  1\ndose\n5  30  10\n10  20  20\n20  10  30",
      ",n,n\nsick,yes,no\ndose,,\nu,30,10\nv,20,20\nw,10,30",
      ",Year,\n,2019,2020\nu,30,10\nv,20,20\nw,10,30",
      "Count,Columns,,\nRows,0,1,Grand Total\n1,30,10,40\n2,20,20,40\n3,10,30,40",
      "  | sick\nx | yes no\n--+---\nu | 30 10\nv | 20 20\nw | 10 30",
      ",sick,dose,Freq\n1,yes,u,30\n2,no,u,10\n3,yes,v,20\n4,no,v,20\n5,yes,w,10\n6,no,w,30",
      "dose,sick,count\n1,0,30\n1,1,10\n2,1,20\n2,0,20\n3,1,30\n3,0,10");
  CAPTURE(text);
  CHECK(read_for("independence", text).cells == plain_cells);
  CHECK(read_for("independence:3x2", text).cells == plain_cells);
  CHECK_THROWS(read_for("independence:2x3", text));
}

TEST_CASE("a row that is not numbers is an error, wherever it stands") {
  for (const char* text :
       {"x,yes,no\nu,NA,NA\nv,20,20\nw,10,30", ",yes,no\nu,few,many\nv,20,20\nw,1,3",
        "Title\nu,3O,1O\nv,20,20\nw,10,30", "x,yes,no\nu,,\nv,20,20\nw,10,30",
        "yes,no\n3O,10\n20,20\n10,30", "x,yes,no\nu,NA,10\nv,20,20\nw,10,30"}) {
    INFO(text);
    CHECK_THROWS_WITH(read_for("independence", text), contains("t.csv:2: column"));
  }
}

TEST_CASE("titles and footers are passed over with a word") {
  const table_read found = read_for(
      "independence", "Trial\nYear,2024\n\nx,yes,no\nu,30,10\nv,20,20\nw,10,30\n\nSource: ours");
  CHECK(found.cells == plain_cells);
  CHECK_THAT(found.notes, contains("t.csv:2: left out as a title") && contains("t.csv:9"));
}

}  // namespace dnadice::counts
