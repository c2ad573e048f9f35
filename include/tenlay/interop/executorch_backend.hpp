// The ExecuTorch 1.6 backend that `TenlayPartitioner` lowers to. Including this in one source file registers it.
#pragma once

#include <executorch/runtime/backend/interface.h>
#include <executorch/runtime/platform/platform.h>

#include <memory>
#include <string>
#include <vector>

#include "tenlay/interop/executorch.hpp"
#include "tenlay/io/blob.hpp"

namespace tenlay::detail {
inline namespace TENLAY_ISA_KEY {

/// A delegate's handle: one partition, with its packed weights and its plans.
class executorch_partition {
 public:
  /// The blob is not read afterwards.
  status load(const void* blob, std::size_t size, std::string& explanation) noexcept {
    result<blob_network> read = read_blob(blob, size, &explanation);
    TENLAY_TRY(read.status());
    model_ = std::move(read->network);
    plans_ = net::direct_plans(std::move(read->varying));
    for (const plan::node& node : model_.nodes()) output_count_ += node.kind == plan::op::output ? 1 : 0;

    const result<std::size_t> bytes = net::runner::storage_bytes(model_);
    TENLAY_TRY(bytes.status());
    storage_.reset(::executorch::runtime::pal_allocate(*bytes));
    if (storage_ == nullptr)
      return status(errc::out_of_memory, "no memory for the packed weights").got(saturated<std::int64_t>(*bytes));
    result<net::runner> created = net::runner::create(model_, {storage_.get(), *bytes});
    TENLAY_TRY(created.status());
    operators_ = *std::move(created);
    return {};
  }

  /// @param arguments Tensors and integers in any order, and then the outputs.
  status run(::executorch::runtime::Span<::executorch::runtime::EValue*> arguments,
             ::executorch::runtime::MemoryAllocator* temporary) {
    if (arguments.size() < output_count_) return {errc::invalid_argument, "the delegate has too few arguments"};
    ::executorch::runtime::EValue* const* const results = arguments.end() - output_count_;
    inputs_.clear(), integers_.clear(), orders_.clear(), outputs_.clear();
    for (::executorch::runtime::EValue* const* next = arguments.begin(); next != arguments.end(); ++next) {
      if (next < results && (*next)->isInt()) {
        integers_.push_back((*next)->toInt());
        continue;
      }
      const result<any_view> tensor = view_of(**next);
      TENLAY_TRY(tensor.status());
      if (next < results) {
        inputs_.emplace_back(*tensor);
      } else {
        orders_.push_back(tensor->dim_order());
      }
    }

    const executorch_pool pool;
    const auto found = plans_.plan_for(model_, operators_, {listed(inputs_), listed(orders_), listed(integers_)}, pool);
    TENLAY_TRY(found.status());
    const net::direct_plan& planned = **found;
    for (const any_const_view& wanted : planned.outputs()) {
      ::executorch::runtime::EValue& output = *results[outputs_.size()];
      if (output.toTensor().dim() > 0) TENLAY_TRY(resize_in_executorch(output.toTensor(), wanted.sizes()).status());
      outputs_.push_back(*view_of(output));
    }

    const scratch arena{temporary == nullptr ? nullptr : temporary->allocate(planned.scratch_bytes()),
                        planned.scratch_bytes()};
    if (arena.data == nullptr)
      return status(errc::out_of_memory, "the temporary allocator is missing, or cannot give this many bytes")
          .about("the arena")
          .got(saturated<std::int64_t>(arena.size));
    status outcome;
    pool.with_team([&](const executor& team) {
      outcome = planned.run(operators_, listed(inputs_), listed(outputs_), arena, team);
    });
    return outcome;
  }

  /// The message of a failure, with the name of its layer.
  std::string explain(const status& failure) const {
    if (failure.node() == status::none) return text_of(failure);
    return "'" + std::string(model_.nodes()[static_cast<int>(failure.node())].name) +
           "': " + text_of(failure.at_node(plan::none));
  }

 private:
  struct platform_deleter {
    void operator()(void* memory) const noexcept { ::executorch::runtime::pal_free(memory); }
  };

  /// A network has one value for a scalar.
  static result<any_view> view_of(const ::executorch::runtime::EValue& value) noexcept {
    if (!value.isTensor()) return status(errc::invalid_argument, "the delegate takes only tensors and integers");
    const result<any_view> tensor = from_executorch(value.toTensor());
    return tensor.ok() && tensor->rank() == 0 ? any_view::from_dim_order(tensor->data(), tensor->dtype(), {1}, {0})
                                              : tensor;
  }

  net::network model_;
  std::unique_ptr<void, platform_deleter> storage_;
  net::runner operators_;
  net::direct_plans plans_;
  std::size_t output_count_ = 0;
  // Those of the call that is under way. They are members so that it need not allocate.
  std::vector<any_const_view> inputs_;
  std::vector<std::int64_t> integers_;
  std::vector<dims> orders_;
  std::vector<any_view> outputs_;
};

class executorch_backend final : public ::executorch::runtime::BackendInterface {
 public:
  bool is_available() const override { return true; }

  ::executorch::runtime::Result<void*> init(
      ::executorch::runtime::BackendInitContext& /*context*/, ::executorch::runtime::FreeableBuffer* blob,
      ::executorch::runtime::ArrayRef<::executorch::runtime::CompileSpec> /*specs*/) const override {
    std::unique_ptr<executorch_partition> made(new (std::nothrow) executorch_partition);
    if (made == nullptr) return ::executorch::runtime::Error::MemoryAllocationFailed;
    std::string explanation;
    const status loaded = made->load(blob->data(), blob->size(), explanation);
    blob->Free();
    if (loaded.ok()) return made.release();
    ET_LOG(Error, "tenlay: %s", (explanation.empty() ? made->explain(loaded) : explanation).c_str());
    return loaded.code() == errc::unsupported  ? ::executorch::runtime::Error::DelegateInvalidCompatibility
           : loaded.code() == errc::bad_format ? ::executorch::runtime::Error::InvalidProgram
                                               : to_executorch(loaded);
  }

  ::executorch::runtime::Error execute(
      ::executorch::runtime::BackendExecutionContext& context, void* handle,
      ::executorch::runtime::Span<::executorch::runtime::EValue*> arguments) const override {
    auto& partition = *static_cast<executorch_partition*>(handle);
    const status outcome = guarding_heap([&] { return partition.run(arguments, context.get_temp_allocator()); });
    if (!outcome.ok()) ET_LOG(Error, "tenlay: %s", partition.explain(outcome).c_str());
    return to_executorch(outcome);
  }

  void destroy(void* handle) const override { delete static_cast<executorch_partition*>(handle); }
};

inline executorch_backend the_executorch_backend;

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay::detail

namespace tenlay {
inline namespace TENLAY_ISA_KEY {

/// What ExecuTorch answered when the backend was registered, before `main` or as its library was loaded.
inline const ::executorch::runtime::Error executorch_backend_registration =
    ::executorch::runtime::register_backend({"TenlayBackend", &detail::the_executorch_backend});

}  // namespace TENLAY_ISA_KEY
}  // namespace tenlay
