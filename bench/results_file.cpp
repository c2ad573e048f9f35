#include "bench/results_file.hpp"

#include "support/must.hpp"

namespace bench {
namespace {

std::unique_ptr<benchmark::BenchmarkReporter> reporter_of(const std::string& format) {
  if (format == "json") return std::make_unique<benchmark::JSONReporter>();
  if (format == "console") return std::make_unique<benchmark::ConsoleReporter>(benchmark::ConsoleReporter::OO_None);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  if (format == "csv") return std::make_unique<benchmark::CSVReporter>();
#pragma GCC diagnostic pop
  throw std::runtime_error("--benchmark_out_format: '" + format + "' is not one of: json console csv");
}

}  // namespace

results_file::results_file(std::string path, const std::string& format)
    : path_(std::move(path)), reporter_(reporter_of(format)) {
  reporter_->SetOutputStream(&text_);
  reporter_->SetErrorStream(&text_);
  support::must(file_.open(path_.c_str()), path_);
}

void results_file::commit() {
  reporter_->Finalize();
  const std::string text = text_.str();
  file_.write(text.data(), text.size());
  support::must(file_.commit(), path_);
}

}  // namespace bench
