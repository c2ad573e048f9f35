// The benchmarks' handling of tables. Nothing here looks at a time.
#include "tests/programs/run_program.hpp"
#include "tests/support/temp_folder.hpp"

using namespace testing;

namespace {

program_run run_table(const std::string& family, const std::string& table) {
  return run_program("bench_" + family,
                     shell_word(temp_folder().write("own.tsv", table)) + " --passes=1 --benchmark_min_time=1x");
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

TEST_CASE("a benchmark's help lists the tiers of every architecture") {
  const program_run help = run_program("bench_permute", "--help");
  CHECK((help.exit_status == 0 && help.says(" avx2 ") && help.says(" neon_dotprod ")));
}
