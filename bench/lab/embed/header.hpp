// Writes planned models as a header of constants.
#pragma once

#include "bench/lab/embed/cores.hpp"
#include "bench/lab/placement.hpp"

namespace lab {

class header_writer {
 public:
  /// @param name That of the model's struct. Several are numbered.
  header_writer(std::string name, const core* target) : name_(std::move(name)), target_(target) {}

  /// @param sample_outputs Null, or what the model's own inputs give, which is then written too.
  /// @return The bytes of the arrays that each step brought.
  std::vector<std::int64_t> add(const placement& placed,
                                const std::vector<tenlay::any_tensor>* sample_outputs = nullptr);

  std::string text() const;
  /// The least TENLAY_MAX_RANK.
  int rank() const { return rank_; }

 private:
  struct written_model {
    std::string constants, members;
  };

  std::string name_;
  const core* target_;
  std::vector<written_model> models_;
  int rank_ = 4;
  bool has_layers_ = false;
};

/// For the models of a header at this path: `keywords.hpp` gives `keywords_model`.
std::string model_name_for(const std::string& path);

}  // namespace lab
