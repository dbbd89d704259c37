/* Takes the static constructors of LLVM's code generators out of start-up. src/llvm/backend.rs runs those of the one
   that is used. */
SECTIONS {
  .backend_constructors : ALIGN(8) {
    x86_constructors = .;     KEEP(*libLLVMX86*.a:*(.init_array))     QUAD(0)
    aarch64_constructors = .; KEEP(*libLLVMAArch64*.a:*(.init_array)) QUAD(0)
    riscv_constructors = .;   KEEP(*libLLVMRISCV*.a:*(.init_array))   QUAD(0)
    powerpc_constructors = .; KEEP(*libLLVMPowerPC*.a:*(.init_array)) QUAD(0)
  }
} INSERT AFTER .init_array;
