"""Writes a C program of random data constructs, and what map_model.py says that it prints.

Each case prints a digest of the host's data, and of what is mapped, after every step. Four threads
share the cases, and all map one table. With --portable it leaves out what LLVM gets wrong.
"""

import argparse
import random
from collections import namedtuple
from pathlib import Path

from map_model import Model

LENGTH, ROWS = 8, 4
PREAMBLE = """
#include <omp.h>
#include <stdint.h>
#include <stdio.h>

struct Node { int before; int* data; int middle[4]; int after; int* raw; };
static int table[64] = {[63] = 5};

static void show(FILE* out, int step, int* const* cells, int count, int pointers_are_kept) {
  unsigned digest = 0, present = 0;
  for (int i = 0; i < count; ++i) {
    digest = digest * 31 + *cells[i];
    present = present * 3 + omp_target_is_present(cells[i], 0);
  }
  fprintf(out, "%d %08x %08x %d\\n", step, digest, present, pointers_are_kept);
}

static int misalignment(void* volatile address, int alignment) {
  return (uintptr_t)address % alignment;
}
"""
MAIN = """
int main(void) {
  enum { kCases = sizeof cases / sizeof *cases };
  char* texts[kCases];
#pragma omp parallel for num_threads(4) schedule(dynamic)
  for (int k = 0; k < kCases; ++k) {
    size_t size;
    FILE* out = open_memstream(&texts[k], &size);
    cases[k](out);
    fclose(out);
  }
  for (int k = 0; k < kCases; ++k)
    printf("case %d\\n%s", k, texts[k]);
}
"""

Clause = namedtuple("Clause", "text cells kind always")


def digest(numbers, factor):
    total = 0
    for number in numbers:
        total = (total * factor + number) % 2**32
    return total


class Storage:
    """What one list item can name: an array, of which a section is mapped, or a whole object."""

    def __init__(self, name, cells=None):
        self.name, self.is_whole = name, cells is not None
        self.cells = cells or [f"{name}[{i}]" for i in range(LENGTH)]


class Case:
    def __init__(self, seed, portable):
        self.seed, self.portable, self.random = seed, portable, random.Random(seed)
        self.lines, self.expected = [], []
        self.alignment = 16 if portable else 2 ** self.random.randint(2, 12)
        self.arrays = [Storage("a"), Storage("b")]
        self.grid = Storage("grid", [f"grid[{i}][{j}]" for i in range(ROWS) for j in range(LENGTH)])
        members = ["before", *(f"middle[{i}]" for i in range(4)), "after"]
        self.nodes = [Storage(f"n{k}[0]", [f"n{k}->{m}" for m in members]) for k in range(2)]
        self.pointees = [Storage(f"n{k}->data") for k in range(2)]
        self.storages = [*self.arrays, self.grid, *self.nodes, *self.pointees]
        self.model = Model({cell: self.random.randrange(100)
                            for storage in self.storages for cell in storage.cells})

    def mapping(self, storage):
        return next(filter(None, map(self.model.find, storage.cells)), None)

    def item(self, storage):
        """Its text and its cells: within what is mapped, since a map may not extend that."""
        if storage.is_whole:
            return storage.name, storage.cells
        cells = list(self.mapping(storage).values) if self.mapping(storage) else storage.cells
        begin = self.random.randrange(len(cells))
        cells = cells[begin:self.random.randrange(begin, len(cells)) + 1]
        return f"{storage.name}[{storage.cells.index(cells[0])}:{len(cells)}]", cells

    def is_held(self, storage):
        return self.mapping(storage) and self.mapping(storage).holds

    def choose(self):
        """A pointee comes only with its node mapped already, which is what attaches it."""
        usable = [*self.arrays, self.grid,
                  *(pointee if self.is_held(node) and self.random.random() < 0.7 else node
                    for node, pointee in zip(self.nodes, self.pointees))]
        return self.random.sample(usable, self.random.randint(1, 3))

    def clause(self, storage, fresh_kinds, further_kinds=()):
        """New device memory must be written before it is read."""
        kind = self.random.choice([*fresh_kinds, *(further_kinds if self.mapping(storage) else ())])
        always = self.random.random() < 0.25 and not (self.portable and storage in self.nodes)
        return Clause(*self.item(storage), kind, always)

    def structured_clauses(self, storages):
        return [self.clause(storage, ["to", "tofrom"], ["from", "alloc"]) for storage in storages]

    def directive(self, name, clauses, modifier=""):
        self.lines.append(f"#pragma omp {name}" + "".join(
            f" map({modifier}{'always, ' if c.always else ''}{c.kind}: {c.text})" for c in clauses))

    def apply(self, rule, clauses, hold=False):
        for clause in clauses:
            rule(clause.cells, clause.kind, clause.always, hold)

    def change(self, values, cell, term="0", term_value=0):
        factor, constant = self.random.randint(2, 5), self.random.randint(1, 99)
        values[cell] = (values[cell] * factor + constant + term_value) % 9973
        return f"{cell} = ({cell} * {factor} + {constant} + {term}) % 9973;"

    def change_on_device(self, cells, *term):
        cell = self.random.choice(cells)
        return self.change(self.model.device(cell), cell, *term)

    def region(self, clauses, body, more=""):
        self.directive("target" + more, clauses)
        self.apply(self.model.enter, clauses)
        self.lines.append("{" + body() + "}")
        self.apply(self.model.leave, clauses)

    def host_write(self, _):
        self.lines.append(self.change(self.model.host, self.random.choice(list(self.model.host))))

    def target(self, _):
        """Each change adds the shared table's value, and how far `a` is from its alignment."""
        storages = self.choose()
        clauses = self.structured_clauses(storages)
        term = "table[63]"
        if self.arrays[0] in storages and not self.portable:
            term += f" + misalignment(a, {self.alignment})"
        self.region(clauses, lambda: " ".join(self.change_on_device(clause.cells, term, 5)
                                              for clause in clauses), " map(to: table)")

    def target_through_node(self, _):
        """The kernel reaches the pointee only through the pointer that was attached earlier."""
        for node, pointee in zip(self.nodes, self.pointees):
            if self.mapping(pointee):
                self.region([Clause(node.name, node.cells, "tofrom", False)],
                            lambda: self.change_on_device(list(self.mapping(pointee).values))
                            + self.change_on_device(node.cells))

    def target_members(self, _):
        """Members that are mapped together share one mapping, and are copied one by one."""
        k, begin = self.random.randrange(2), self.random.randrange(4)
        span = self.nodes[k].cells[1 + begin:]
        section = span[:self.random.randint(1, 4 - begin)]
        clauses = [Clause(text, cells, self.random.choice(["to", "tofrom"]), False)
                   for text, cells in [(f"n{k}->middle[{begin}:{len(section)}]", section),
                                       (f"n{k}->after", span[-1:])]]
        self.directive("target", clauses)
        is_new = self.model.enter(span, "alloc")
        self.model.send(section + span[-1:] if is_new else [])
        self.lines.append("{" + " ".join(self.change_on_device(c.cells) for c in clauses) + "}")
        self.model.fetch([cell for c in clauses if is_new and c.kind == "tofrom"
                          for cell in c.cells])
        self.model.leave(span, "release")

    def target_device_pointer(self, _):
        """A member that holds a device address keeps it, and the kernel stores through it."""
        k, value = self.random.randrange(2), self.random.randrange(100)
        node = self.nodes[k]
        self.region([Clause(node.name, node.cells, "tofrom", False)],
                    lambda: f"*n{k}->raw = {value};"
                    + self.change_on_device(node.cells, f"*n{k}->raw", value),
                    f" map(to: n{k}->raw[0:0])")

    def target_data(self, depth):
        storages = self.choose()
        clauses = self.structured_clauses(storages)
        self.directive("target data", clauses, "ompx_hold, ")
        self.apply(self.model.enter, clauses, hold=True)
        self.lines.append("{")
        self.block(self.random.randint(2, 6), depth + 1)
        for node, pointee in zip(self.nodes, self.pointees):
            if node in storages and self.mapping(node).holds == 1:
                self.exit_all(pointee)
        self.lines.append("}")
        self.apply(self.model.leave, clauses, hold=True)

    def enter_data(self, _):
        clauses = [self.clause(storage, ["to"], ["alloc"]) for storage in self.choose()]
        self.directive("target enter data", clauses)
        self.apply(self.model.enter, clauses)

    def exit(self, clause):
        self.directive("target exit data", [clause])
        self.apply(self.model.leave, [clause])

    def exit_data(self, _):
        self.exit(self.clause(self.choose()[0], ["from", "from", "release", "delete"]))

    def exit_all(self, storage):
        while self.mapping(storage) and self.mapping(storage).count:
            cells = list(self.mapping(storage).values)
            section = "" if storage.is_whole else f"[{storage.cells.index(cells[0])}:{len(cells)}]"
            self.exit(Clause(storage.name + section, cells, "from", False))

    def update_item(self, text, cells):
        kind = self.random.choice(["to", "from"])
        self.lines.append(f"#pragma omp target update {kind}({text})")
        (self.model.send if kind == "to" else self.model.fetch)(cells)

    def update(self, _):
        self.update_item(*self.item(self.choose()[0]))

    def strided(self, extent):
        """A subscript, with a length that may be a variable, and the indices that it selects."""
        first, stride = self.random.randrange(extent), self.random.randint(1, 3)
        indices = range(first, extent, stride)[:self.random.randint(1, extent)]
        return f"[{first}:{self.random.choice(['', 'zero + '])}{len(indices)}:{stride}]", indices

    def update_strided(self, _):
        (outer, rows), (inner, columns) = self.strided(ROWS), self.strided(LENGTH)
        self.update_item(f"grid{outer}{inner}", [f"grid[{i}][{j}]" for i in rows for j in columns])
        k, (subscript, indices) = self.random.randrange(2), self.strided(4)
        self.update_item(f"n{k}->middle{subscript}", [f"n{k}->middle[{i}]" for i in indices])

    def show(self):
        step, cells = len(self.expected), self.model.host
        self.lines.append(f"show(out, {step}, cells, {len(cells)}, n0->data == pointees[0] && "
                          "n1->data == pointees[1] && n0->raw == raw);")
        present = (self.model.find(cell) is not None for cell in cells)
        self.expected.append(f"{step} {digest(cells.values(), 31):08x} {digest(present, 3):08x} 1")

    def block(self, length, depth):
        steps = [self.host_write, self.target, self.target, self.target_through_node,
                 self.target_members, self.enter_data, self.exit_data, self.update, self.update]
        if not self.portable:
            steps += [self.update_strided, self.target_device_pointer]
        for _ in range(length):
            self.random.choice(steps + [self.target_data] * (3 - depth))(depth)
            self.show()

    def function(self):
        first_values = " ".join(f"{cell} = {value};" for cell, value in self.model.host.items())
        self.block(12, 0)
        for storage in self.storages:
            self.exit_all(storage)
        self.show()
        return "\n".join([
            f"static void case{self.seed}(FILE* out) {{",
            f"_Alignas({self.alignment}) int a[{LENGTH}];",
            f"int b[{LENGTH}], grid[{ROWS}][{LENGTH}], pointees[2][{LENGTH}], zero = 0;",
            "int* raw = omp_target_alloc(sizeof(int), 0);",
            "struct Node nodes[2] = {{.data = pointees[0], .raw = raw},",
            "                        {.data = pointees[1], .raw = raw}};",
            "struct Node *n0 = &nodes[0], *n1 = &nodes[1];",
            "int* const cells[] = {" + ", ".join("&" + cell for cell in self.model.host) + "};",
            first_values, *self.lines, "omp_target_free(raw, 0);", "}"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("stem", help="of the two files, STEM.c and STEM.expected")
    parser.add_argument("--portable", action="store_true")
    arguments = parser.parse_args()
    cases = [Case(arguments.first_seed + k, arguments.portable) for k in range(arguments.count)]
    Path(arguments.stem + ".c").write_text("\n".join([
        PREAMBLE, *(case.function() for case in cases),
        "static void (*cases[])(FILE*) = {" + ", ".join(f"case{c.seed}" for c in cases) + "};",
        MAIN]))
    Path(arguments.stem + ".expected").write_text("".join(
        f"{line}\n" for k, case in enumerate(cases) for line in [f"case {k}", *case.expected]))


main()
