"""The counting loop becomes vector code on each kind of CPU, not only on this one."""

import re

import llvmlite.binding as llvm
import numba
import pytest

import itemsift
from itemsift.counting.eclat import count_extensions

X86, ARM = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"


@pytest.fixture(scope="module")
def portable_code():
    """The loop as LLVM code. A kernel from the cache has none, so it is compiled afresh."""
    itemsift.mine([["a", "b", "c"], ["a", "b"], ["b", "c"], ["a", "c"], []] * 30)
    (signature,) = count_extensions.signatures
    # The wrappers count references, with instructions that only this CPU has.
    bare = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    fresh = numba.njit(signature, error_model="numpy", **bare)(count_extensions.py_func)
    return fresh.inspect_llvm(signature)


def assembly(code, triple, cpu):
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu=cpu, opt=2)
    module = llvm.parse_assembly(code)
    module.triple, module.data_layout = triple, str(machine.target_data)
    return machine.emit_assembly(module)


def tight_loops(assembly):
    """The bodies of the blocks that jump back to their own start."""
    blocks = re.findall(r"^(\.LBB\w+):\n((?:\t.*\n)+)", assembly, re.MULTILINE)
    return [body[: body.index(f"{label}\n")] for label, body in blocks if f"{label}\n" in body]


@pytest.mark.skipif(numba.config.BOUNDSCHECK, reason="index checks break the loops up")
@pytest.mark.parametrize(
    ("triple", "cpu", "vector_popcount"),
    [
        (X86, "znver4", r"vpopcntq\s.*%zmm"),
        (X86, "icelake-server", r"vpopcntq\s.*%[yz]mm"),
        (X86, "haswell", r"vpshufb\s.*%ymm"),  # AVX2 looks half-bytes up in a register
        (ARM, "neoverse-n1", r"cnt\sv\d+\.16b"),
    ],
)
def test_vector_popcounts(portable_code, triple, cpu, vector_popcount):
    loops = tight_loops(assembly(portable_code, triple, cpu))
    counting = [loop for loop in loops if len(re.findall(vector_popcount, loop)) >= 2]
    assert counting
    for loop in counting:  # no calls, and no popcounts of single words
        assert not re.search(r"^\t(call|bl\s|popcnt|cnt\sv\d+\.8b)", loop, re.MULTILINE)
