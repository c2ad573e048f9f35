@ Starts newlib's semihosted runtime on QEMU's mps3-an547. A fault ends the run as a failure.
  .syntax unified
  .thumb

  .section .vectors, "aR"
  .word 0x20001000, reset, fault, fault

  .text
  .thumb_func
reset:
  ldr r0, =0xE000ED88 @ Turn on floating point and Helium.
  mov r1, #0xF << 20
  str r1, [r0]
  b _start

  .thumb_func
fault:
  mov r0, #4
  ldr r1, =fault_text
  bkpt 0xAB
  mov r0, #0x18
  ldr r1, =0x20023
  bkpt 0xAB

@ The heap follows the program. newlib's own would stop at the stack, which QEMU may put lower.
  .global _sbrk
  .thumb_func
_sbrk:
  ldr r1, =heap_end
  ldr r2, [r1]
  add r0, r2
  str r0, [r1]
  mov r0, r2
  bx lr

@ Catch2 links std::random_device, and never calls it.
  .global getentropy
  .thumb_func
getentropy:
  mov r0, #-1
  bx lr

fault_text:
  .asciz "fault\n"

  .data
  .balign 4
heap_end:
  .word end
