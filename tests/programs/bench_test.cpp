// The benchmarks' handling of tables. Nothing here looks at a time.
#include <sstream>

#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;

namespace {

const std::string briefly = " --passes=1 --benchmark_min_time=1x";

program_run run_table(const std::string& family, const std::string& table) {
  return run_program("bench_" + family, shell_word(temp_folder().write("own.tsv", table)) + briefly);
}

/// The names of the workloads in a table of linear layers, or else the error. A group must divide k, so a k that is
/// misread gives an error.
std::string workloads_in(const std::string& table) {
  const program_run run =
      run_program("bench_linear_8da4w", shell_word(temp_folder().write("own.tsv", table)) +
                                            " --passes 1 --benchmark_list_tests '--benchmark_filter=/tenlay'");
  std::string names;
  std::istringstream lines(run.output);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t end = line.find("/tenlay/");
    if (end != std::string::npos) names += "[" + line.substr(0, end) + "]";
  }
  return run.exit_status == 0 ? names : run.output;
}

}  // namespace

TEST_CASE("each benchmark takes a user's table, checks its output and ends in ratios") {
  const std::string conv_header =
      "name\tn\th\tw\tcin\tcout\tkh\tkw\tstride_h\tstride_w\tpad_top\tpad_left\tpad_bottom\tpad_right\tdilation_"
      "h\tdilation_w\tgroups\n";
  for (const auto& [family, table] : {
           std::pair<std::string, std::string>{"permute",
                                               "name\telem_bytes\tshape\tperm\r\na|<b>\t2\t5x7x9\t\"2,0,1\"\r\n"},
           {"conv_s8", conv_header + "a|<b>\t2\t9\t8\t6\t4\t3\t2\t2\t1\t1\t0\t1\t1\t1\t2\t2\n"},
           {"conv_f32", conv_header + "a|<b>\t2\t9\t8\t6\t4\t3\t2\t2\t1\t1\t0\t1\t1\t1\t2\t2\n"},
           {"convert",
            "name\top\tfrom\tto\tshape\tfrom_order\tto_order\na|<b>\tper_channel\tf32\ti8\t1x3x5x7\tnchw\tnhwc\n"},
           {"gemm_bf16", "K\tM\tN\tname\n33.0\t5\t1.7E+01\ta|<b>\n"},
           {"linear_8da4w", "name\tm\tn\tk\tgroup\na|<b>\t3\t17\t128\t64\n"},
       }) {
    const program_run run = run_table(family, table);
    CHECK((run.exit_status == 0 && run.says(R"(| a\|\<b\> )") && run.says("| vs ") && run.says("geometric mean")));
  }
}

TEST_CASE("a benchmark refuses a bad table before timing anything") {
  for (const auto& [rows, cause] :
       {std::pair{"bad\t4\tfour\t4\n", "own.tsv:3: n 'four': is not a whole number"},
        std::pair{"bad\t4\t0\t4\n", "must be from 1"}, std::pair{"bad\t4\t4\n", "own.tsv:3: k ''"},
        std::pair{"bad\t4\t4\t4\t4\n", "has 5 cells"}, std::pair{"bad\t99999\t99999\t4\n", "over 2^30 elements"}}) {
    const program_run run = run_table("gemm_bf16", std::string("name\tm\tn\tk\ngood\t4\t4\t4\n") + rows);
    CHECK((run.exit_status == 1 && run.says(cause) && !run.says("good")));
  }
  const program_run bad_group = run_table("linear_8da4w", "name\tm\tn\tk\tgroup\nbad\t1\t4\t96\t48\n");
  CHECK((bad_group.exit_status == 1 && bad_group.says("own.tsv:2: group must be a multiple of 32")));
  const program_run unknown_tier = run_program("bench_permute", "--isa=sse9");
  CHECK((unknown_tier.exit_status == 1 && unknown_tier.says("unknown tier 'sse9'")));
}

TEST_CASE("a benchmark takes and lists only the tiers of this architecture") {
  const std::string own = TENLAY_X86 == 1 ? "avx2" : "neon";
  const program_run help = run_program("bench_permute", "--help");
  CHECK((help.exit_status == 0 && help.says(own) && !help.says("mve") && help.says("--benchmark_filter")));
  const program_run foreign = run_program("bench_permute", "--isa=mve");
  CHECK((foreign.exit_status == 1 && foreign.says("here there are: scalar portable " + own)));
}

TEST_CASE("a table reads alike however a spreadsheet saved it") {
  for (const char* const table : {
           "name\tm\tn\tk\tgroup\na\t1\t4\t1056\t96\nb\t2\t8\t1056\t96\n",
           "name,m,n,k,group\r\na,1,4,\"1,056\",96\r\n,,,,\r\nb,2,8,\"1,056.00\",96\r\n",
           "sep=;\nName;M;N;K;Group\na;1,0;4,00;1.056;96\nb;2;8;1,056E+03;96\n",
           "\"name\",\"m\",n,k,group\n\"a\", \"1\",4,\"1 056\",96\n\"b\",\"2\",8,1056,\"96\"",
           "Layers, 2026;;\nName;Ann\n;;\n;name;m;n;k;group\n;a;1;4;1056;96\n;name;m;n;k;group\n;b;2;8;1056;96;;\n",
           "note,name,m,n,k,group\n\"two\nlines, \"\"quoted\"\"\",a,1,4,1056,96\n5\" wide,b,2,8,1056,96\n",
           "name,m,n,k,group\na,1,4,1056,96\nb,2,8,1056,96\nTotal:,3,12,2112,192\n",
           "name,m,n,k,group\na,1,4,1056,96\nb,2,8,1056,96\n,3,12,2112,192\n",
           "m,n,k,group,name\n1,4,1056,96,a\n2,8,1056,96,b\nSum of all,12,,,\n",
           "name,m,n,k,group\na,1,4,1056,96\nSubtotal,1,,,\nb,2,8,1056,96\nSubtotal,2,,,\nGrand total,3,,,\n",
       }) {
    CAPTURE(table);
    CHECK(workloads_in(table) == "[a][b]");
  }
  CHECK(workloads_in("name,m,n,k,group\n\"a, \"\"b\"\"; c\",1,4,1056,96\n") == "[a, \"b\"; c]");
  CHECK(workloads_in("name,m,n,k,group\na,1,4,96,96\nb,1,4,96,96\nc,2,8,192,192\n") == "[a][b][c]");
}

TEST_CASE("a table that could mean two things is refused with the cause") {
  const std::string start = "name,m,n,k,group\na,1,4,96,96\nb,1,4,96,96\nc,1,4,96,96\n";
  const std::pair<std::string, const char*> cases[] = {
      {start + "d,1.000,4,96,96\n", "own.tsv:5: m '1.000': may have a decimal or a thousands mark"},
      {start + "d,\"1,5\",4,96,96\n", "own.tsv:5: m '1,5': is not a whole number"},
      {start + "d,1,0,4,96,96\n", "own.tsv:5: has 6 cells, and the header 5; a comma in a cell needs quotes"},
      {start + "Average,1,4,96,96\n", "own.tsv:5: 'Average' looks like a row of totals or averages"},
      {start + "Razem,3,12,288,288\n", "own.tsv:5: 'Razem' looks like a row of totals"},
      {start + "\"d,1,4,96,96\ne,1,4,96,96\n", "own.tsv:5: a quote is never closed"},
      {start + "Measured in May\n", "own.tsv:5: has only one cell"},
      {"d,1,4,96,96\n" + start, "own.tsv:1: this row is above the header, on line 2"},
      {"a,1,4,96,96\n", "own.tsv: needs a header line with a column 'name'"},
      {"name,m,n,k,group\n", "own.tsv: needs at least one row"},
      {"name,m,n,M\n", "own.tsv:1: the header repeats 'm'"},
  };
  for (const auto& [table, cause] : cases) {
    const std::string answer = workloads_in(table);
    CAPTURE(answer);
    CHECK(answer.find(cause) != std::string::npos);
  }
}

TEST_CASE("a table may have very many columns and very many rows") {
  std::string table = "name,m";
  for (int i = 0; i < 100'000; ++i) table += ",c" + std::to_string(i);
  for (int i = 0; i < 100'000; ++i) table += "\nrow1,1";
  CHECK(workloads_in(table).find("own.tsv:2: the header has no column 'n'") != std::string::npos);
}

TEST_CASE("a benchmark spares its table, and fails if its results are lost") {
  const temp_folder folder;
  const std::string text = "name,m,n,k\ntiny,2,2,2\n";
  const std::string table = folder.write("table", text);
  const auto run = [&](const std::string& more) {
    return run_program("bench_gemm_bf16", shell_word(table) + briefly + more);
  };
  CHECK(run(" --benchmark_out=" + shell_word(table)).says("would overwrite the input"));
  CHECK(contents_of(table) == text);
  for (const char* const lost : {" > /dev/full", " --help > /dev/full", " --benchmark_out=/dev/full"})
    CHECK(run(lost).exit_status == 1);
  CHECK(run(" --benchmark_format=xml").exit_status == 1);

  const std::string results = folder.write("results", "old");
  CHECK(run(" --benchmark_out=" + shell_word(results) + " --benchmark_filter=nothing").exit_status == 1);
  CHECK(contents_of(results) == "old");
  CHECK(run(" --benchmark_out=" + shell_word(results)).exit_status == 0);
  const std::string json = contents_of(results);
  CHECK((json.find("\"name\": \"tiny/tenlay/real_time\"") != std::string::npos &&
         json.substr(json.size() - 4) == "]\n}\n"));
}
