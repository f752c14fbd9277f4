"""Turns a cubin into the listing that mock/listing.cpp reads. Its lines are:

section NAME SIZE HEX                   constant or global memory
variable NAME SECTION OFFSET SIZE
pointer SECTION OFFSET TO_SECTION TO_OFFSET
kernel NAME ARGUMENTS_START ARGUMENTS_SIZE SHARED_START SHARED_SIZE STACK MAX_THREADS
parameter OFFSET SIZE
code SASS
"""
import collections
import math
import re
import struct

Section = collections.namedtuple("Section", "name size data")
Symbol = collections.namedtuple("Symbol", "name is_object section value size")

# Attributes in .nv.info; `cuobjdump -elf` shows them by name.
MAX_THREADS, PARAMETER_BANK, STACK_SIZE, PARAMETER = 0x05, 0x0A, 0x12, 0x17


def text_at(table, offset):
    return table[offset:table.index(0, offset)].decode()


def read_sections(elf):
    (start,) = struct.unpack_from("<Q", elf, 0x28)
    step, count, names = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<II16xQQ", elf, start + n * step) for n in range(count)]
    table = elf[headers[names][2]:]
    no_bits = 8
    return [Section(text_at(table, name), size, b"" if kind == no_bits else elf[at:at + size])
            for name, kind, at, size in headers]


def attributes(section, wanted):
    data, at = section.data, 0
    while at < len(data):
        form, attribute, size = struct.unpack_from("<BBH", data, at)
        size = size if form == 4 else 0
        if attribute == wanted:
            yield data[at + 4:at + 4 + size]
        at += 4 + size


def is_memory(name):
    return name.startswith((".nv.constant", ".nv.global"))


def memory_lines(sections, symbols):
    for section in sections.values():
        if is_memory(section.name):
            data = section.data.rstrip(b"\0").hex() or "00"
            yield f"section {section.name} {section.size} {data}"
    for symbol in symbols:
        if symbol.is_object and is_memory(symbol.section):
            yield f"variable {symbol.name} {symbol.section} {symbol.value} {symbol.size}"
    for section in sections.values():
        match = re.fullmatch(r"\.rel(a?)(\..*)", section.name)
        if match and is_memory(match[2]):
            layout = "<QIIq" if match[1] else "<QII"
            for offset, _, index, *addend in struct.iter_unpack(layout, section.data):
                to = symbols[index]
                if is_memory(to.section):
                    yield f"pointer {match[2]} {offset} {to.section} {to.value + sum(addend)}"


def kernel_lines(name, arch, sections, symbols):
    info = sections[".nv.info." + name]
    banks = (struct.unpack("<4xHH", a) for a in attributes(info, PARAMETER_BANK))
    start, size = next(banks, (0, 0))
    bounds = (math.prod(struct.unpack("<3I", a)) for a in attributes(info, MAX_THREADS))
    threads = next(bounds, 1024)
    stacks = (struct.unpack("<II", a) for a in attributes(sections[".nv.info"], STACK_SIZE))
    stack = next((size for index, size in stacks if symbols[index].name == name), 0)
    reserved = 1024 if arch >= 90 else 0
    shared = sections.get(".nv.shared." + name)
    shared_size = max(shared.size - reserved, 0) if shared else 0
    yield f"kernel {name} {start} {size} {reserved} {shared_size} {stack} {threads}"
    for _, offset, flags in sorted(struct.unpack("<4xHHI", a) for a in attributes(info, PARAMETER)):
        yield f"parameter {offset} {flags >> 18}"


def listing(elf, sass, arch):
    """`sass` is the output of `cuobjdump -sass`."""
    ordered = read_sections(elf)
    sections = {section.name: section for section in ordered}
    symbols = [Symbol(text_at(sections[".strtab"].data, name), info & 15 == 1,
                      ordered[index].name if index < len(ordered) else "", value, size)
               for name, info, index, value, size
               in struct.iter_unpack("<IBxHQQ", sections[".symtab"].data)]
    lines = list(memory_lines(sections, symbols))
    for line in sass.splitlines():
        if match := re.search(r"Function : (\S+)", line):
            lines += kernel_lines(match[1], arch, sections, symbols)
        elif match := re.search(r"\*/\s+(.*)HFMA2\S* (\w+), -RZ, RZ,.*NAN.*/\* (0x\w{8})", line):
            # A constant, whose bits the text has lost.
            lines.append(f"code {match[1]}MOV {match[2]}, {match[3]}")
        elif match := re.match(r"\s+/\*[0-9a-f]+\*/\s+(.*?)\s*;", line):
            lines.append("code " + match[1])
    return "\n".join(lines) + "\n"
