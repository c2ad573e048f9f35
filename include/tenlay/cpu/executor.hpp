// How operators borrow the caller's threads.
#pragma once

#include <new>
#include <type_traits>
#include <utility>

#include "tenlay/core/detail/arithmetic.hpp"

namespace tenlay {

/// A reference to one operator's work, valid until the executor's `run` returns. Cheap to copy.
class task {
 public:
  template <class Body, std::enable_if_t<!std::is_same_v<Body, task>, int> = 0>
  TENLAY_KEYED explicit task(const Body& body) noexcept
      : body_(&body), call_([](const void* erased, int worker, index_t index) noexcept {
          (*static_cast<const Body*>(erased))(worker, index);
        }) {}

  /// @param worker From 0 to concurrency - 1, and in use by no other call at this moment: it selects the scratch.
  TENLAY_KEYED void operator()(int worker, index_t index) const noexcept { call_(body_, worker, index); }

 private:
  const void* body_;
  void (*call_)(const void*, int, index_t) noexcept;
};

namespace detail {

template <class Pool, class = void>
inline constexpr bool is_awake = false;
template <class Pool>
inline constexpr bool is_awake<Pool, std::void_t<decltype(Pool::is_awake)>> = Pool::is_awake;

}  // namespace detail

/// A reference to the caller's thread pool, or by default to the calling thread alone. A pool is any object with
///
///     int concurrency();
///     void run(index_t count, task work);
///
/// where `run` calls work(worker, index) once for each index below `count`, in any order, and then returns.
/// One whose threads start within a microsecond may say so, with `static constexpr bool is_awake = true`, and is then
/// given smaller jobs too. A temporary pool is copied, so it must be trivially copyable and no larger than two
/// pointers.
class executor {
 public:
  TENLAY_KEYED constexpr executor() noexcept = default;

  template <class Pool, class Object = std::remove_reference_t<Pool>,
            std::enable_if_t<!std::is_same_v<std::remove_cv_t<Object>, executor>, int> = 0,
            class = decltype(std::declval<Object&>().run(index_t{}, std::declval<task>()))>
  TENLAY_KEYED executor(Pool&& pool) noexcept  // NOLINT(bugprone-forwarding-reference-overload): constrained above.
      : concurrency_(detail::larger(detail::saturated<int>(pool.concurrency()), 1)),
        is_awake_(detail::is_awake<Object>) {
    if constexpr (std::is_lvalue_reference_v<Pool>) {
      ::new (static_cast<void*>(held_)) Object*(&pool);
      run_ = [](void* held, index_t count, task work) noexcept { (*static_cast<Object**>(held))->run(count, work); };
    } else {
      static_assert(
          std::is_trivially_copyable_v<Object> && sizeof(Object) <= sizeof(held_) && alignof(Object) <= alignof(void*),
          "tenlay: an executor would point into this temporary pool; keep the pool in a variable");
      ::new (static_cast<void*>(held_)) std::remove_cv_t<Object>(pool);
      run_ = [](void* held, index_t count, task work) noexcept { static_cast<Object*>(held)->run(count, work); };
    }
  }

  /// The pool's answer when this reference was made; at least 1.
  TENLAY_KEYED constexpr int concurrency() const noexcept { return concurrency_; }

  TENLAY_KEYED constexpr bool is_awake() const noexcept { return is_awake_; }

  /// Calls body(worker, index) for each index below `count`.
  template <class Body>
  TENLAY_KEYED void run(index_t count, const Body& body) const noexcept {
    if (concurrency_ > 1 && count > 1) {
      run_(held_, count, task(body));
    } else {
      for (index_t index = 0; index < count; ++index) body(0, index);
    }
  }

 private:
  alignas(void*) mutable unsigned char held_[2 * sizeof(void*)] = {};  // A pointer to the pool, or its copy.
  void (*run_)(void*, index_t, task) noexcept = nullptr;
  int concurrency_ = 1;
  bool is_awake_ = false;
};

}  // namespace tenlay
