/* Suits QEMU's MPS2 and MPS3 boards. There is no heap, so code that needs one fails to link.
   Models and their arenas lie in the board's external memory, whose place is given as --defsym=external_start=... */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
  EXTERNAL (rw) : ORIGIN = external_start, LENGTH = 1024M
}
ENTRY(reset)

SECTIONS {
  .models : { models_start = .; *(.rodata.*embedded_constants*) models_end = .; } > EXTERNAL
  .bss (NOLOAD) : { zeros_start = .; *(.bss .bss.* COMMON) zeros_end = .; } > EXTERNAL

  .text : {
    KEEP(*(.vectors))
    *board.o(.text .text.* .rodata .rodata.*)
    runtime_start = .;
    *.a:*(.text .text.* .rodata .rodata.*)
    code_start = .;
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(.init_array*))
    constructors_end = .;
    code_end = .;
  } > FLASH

  /* Lowest in RAM, so that an overflow faults. */
  .stack (NOLOAD) : { stack_limit = .; . += 16K; stack_top = .; } > RAM
  .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  /DISCARD/ : { *(.ARM.exidx* .fini_array*) }
}
