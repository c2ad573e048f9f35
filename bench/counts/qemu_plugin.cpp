// A plugin for QEMU 7's user mode. At each marker that names some work, it prints the instructions since the last one.
#include <cstddef>
#include <cstdint>
#include <cstdio>

#include "bench/counts/counter.hpp"

using word = std::uint64_t;

// Debian does not install QEMU's header.
extern "C" {
std::size_t qemu_plugin_tb_n_insns(const void* block);
void qemu_plugin_register_vcpu_tb_exec_inline(void* block, int operation, void* counter, word amount);
void qemu_plugin_register_vcpu_tb_trans_cb(word plugin, void (*translated)(word, void*));
void qemu_plugin_register_vcpu_syscall_cb(word plugin, void (*called)(word, unsigned, std::int64_t, word, word, word,
                                                                      word, word, word, word, word));

int qemu_plugin_version = 1;

int qemu_plugin_install(word plugin, const void* /*info*/, int /*argc*/, char** /*argv*/) {
  static word instructions = 0;
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, [](word /*plugin*/, void* block) {
    constexpr int add = 0;
    qemu_plugin_register_vcpu_tb_exec_inline(block, add, &instructions, qemu_plugin_tb_n_insns(block));
  });
  qemu_plugin_register_vcpu_syscall_cb(
      plugin, [](word /*plugin*/, unsigned /*cpu*/, std::int64_t number, word work, auto... /*others*/) {
        if (number != bench::marker_call) return;
        if (work > 0) std::printf("%.3f", static_cast<double>(instructions) / static_cast<double>(work));
        std::fflush(stdout);
        instructions = 0;
      });
  return 0;
}
}
