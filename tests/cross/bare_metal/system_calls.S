@ The functions of sys/mman.h, and the page size.
  .syntax unified
  .thumb

  .macro system_call name, number
  .global \name
  .thumb_func
\name:
  push {r4, r5, r7, lr}
  ldrd r4, r5, [sp, #16]
  movs r7, #\number
  svc 0
  pop {r4, r5, r7, pc}
  .endm

  system_call mmap, 192
  system_call mprotect, 125
  system_call munmap, 91

  .global sysconf
  .thumb_func
sysconf:
  mov r0, #4096
  bx lr
