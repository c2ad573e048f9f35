/* Suits QEMU's mps2-an386 and mps3-an547. There is no heap, so code that needs one fails to link. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}
ENTRY(reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *board.o(.text .text.* .rodata .rodata.*)
    *.a:*(.text .text.* .rodata .rodata.*)
    code_start = .;
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    constructors_start = .;
    KEEP(*(.init_array*))
    constructors_end = .;
  } > FLASH
  .models : { models_start = .; *(.models) } > FLASH

  /* Lowest in RAM, so that an overflow faults. */
  .stack (NOLOAD) : { stack_limit = .; . += 4K; stack_top = .; } > RAM
  .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);
  .bss (NOLOAD) : { *(.bss .bss.* COMMON) zeros_end = .; } > RAM

  /DISCARD/ : { *(.ARM.exidx* .fini_array*) }
}
