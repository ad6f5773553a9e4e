"""Prints a C program of random data constructs: random_maps.py FIRST_SEED COUNT.

The program prints a digest of the host's data, and of what is mapped, after every step. The
generator tracks the reference counts only to keep the program valid; it predicts no value.
"""

import random
import sys

LENGTH = 8
PREAMBLE = f"""
#include <omp.h>
#include <stdio.h>

struct Node {{ int before; int* data; double middle; int after; }};
struct State {{ int a[{LENGTH}], b[{LENGTH}], pointees[2][{LENGTH}]; struct Node nodes[2]; }};

static void show(int seed, int step, const struct State* s) {{
  unsigned digest = 0, present = 0;
  const int* arrays[] = {{s->a, s->b, s->pointees[0], s->pointees[1]}};
  for (int k = 0; k < 4; ++k)
    for (int i = 0; i < {LENGTH}; ++i) {{
      digest = digest * 31 + arrays[k][i];
      present = present * 2 + omp_target_is_present(&arrays[k][i], 0);
    }}
  printf("%d.%d %08x %08x", seed, step, digest, present);
  for (int k = 0; k < 2; ++k) {{
    const struct Node* n = &s->nodes[k];
    printf(" %d %g %d %d %d", n->before, n->middle, n->after, n->data == s->pointees[k],
           omp_target_is_present(n, 0));
  }}
  puts("");
}}
"""


class Storage:
    """An array, a node or a node's pointee, of which one section at a time is mapped."""

    def __init__(self, name):
        self.name, self.count, self.holds, self.section = name, 0, 0, None

    def is_mapped(self):
        return self.count + self.holds > 0


class Case:
    def __init__(self, seed):
        self.seed, self.random, self.lines, self.steps = seed, random.Random(seed), [], 0
        self.arrays = [Storage("a"), Storage("b")]
        self.nodes = [Storage("n0[0]"), Storage("n1[0]")]
        self.pointees = [Storage("n0->data"), Storage("n1->data")]

    def section(self, storage):
        """Within what is mapped, since a map may not extend it."""
        low, high = storage.section if storage.is_mapped() else (0, LENGTH)
        begin = self.random.randrange(low, high)
        return begin, self.random.randrange(begin, high) + 1

    def item(self, storage, section=None):
        if storage in self.nodes:
            return storage.name
        begin, end = section or self.section(storage)
        if not storage.is_mapped():
            storage.section = begin, end
        return f"{storage.name}[{begin}:{end - begin}]"

    def choose(self):
        """A pointee comes only with its node mapped already, which is what attaches it."""
        usable = self.arrays + [self.pointees[k] if node.holds and self.random.random() < 0.7
                                else node for k, node in enumerate(self.nodes)]
        return self.random.sample(usable, self.random.randint(1, 3))

    def clauses(self, storages, types, modifier=""):
        text = ""
        for storage in storages:
            # LLVM's runtime skips `always, to` for a structure with an attached pointer.
            is_always = storage not in self.nodes and self.random.random() < 0.25
            text += (f" map({modifier}{'always, ' if is_always else ''}"
                     f"{self.random.choice(types(storage))}: {self.item(storage)})")
        return text

    @staticmethod
    def structured_types(storage):
        """New device memory must be written before it is read."""
        return ["to", "tofrom"] + (["from", "alloc"] if storage.is_mapped() else [])

    def change(self, storage):
        factor, term = self.random.randint(2, 5), self.random.randint(1, 99)
        if storage in self.nodes:
            member = self.random.choice(["before", "middle", "after"])
            return f"{storage.name}.{member} = (int){storage.name}.{member} % 999 + {term};"
        element = f"{storage.name}[{self.random.randrange(*storage.section or (0, LENGTH))}]"
        return f"{element} = ({element} * {factor} + {term}) % 9973;"

    def host_write(self, _):
        self.lines.append(self.change(self.random.choice(self.arrays + self.nodes + self.pointees)))

    def target(self, _):
        storages = self.choose()
        self.lines.append("#pragma omp target" + self.clauses(storages, self.structured_types))
        self.lines.append("{" + " ".join(map(self.change, storages)) + "}")

    def target_through_node(self, _):
        """The kernel reaches the pointee only through the pointer that was attached earlier."""
        for node, pointee in zip(self.nodes, self.pointees):
            if pointee.is_mapped():
                self.lines.append(f"#pragma omp target map(tofrom: {node.name})")
                self.lines.append("{" + self.change(pointee) + self.change(node) + "}")

    def target_members(self, _):
        k = self.random.randrange(2)
        first, second = (self.random.choice(["to", "tofrom"]) for _ in range(2))
        self.lines.append(f"#pragma omp target map({first}: n{k}->middle) "
                          f"map({second}: n{k}->after)")
        self.lines.append(f"{{ n{k}->middle += n{k}->after % 7; n{k}->after += 3; }}")

    def target_data(self, depth):
        storages = self.choose()
        self.lines.append("#pragma omp target data"
                          + self.clauses(storages, self.structured_types, "ompx_hold, "))
        for storage in storages:
            storage.holds += 1
        self.lines.append("{")
        self.block(self.random.randint(2, 6), depth + 1)
        for node, pointee in zip(self.nodes, self.pointees):
            if node in storages and node.holds == 1:
                self.exit_all(pointee)
        self.lines.append("}")
        for storage in storages:
            storage.holds -= 1

    def enter_data(self, _):
        storages = self.choose()
        self.lines.append("#pragma omp target enter data" + self.clauses(
            storages, lambda storage: ["to", "alloc"] if storage.is_mapped() else ["to"]))
        for storage in storages:
            storage.count += 1

    def exit_data(self, _):
        storage = self.choose()[0]
        kind = self.random.choice(["from", "from", "release", "delete"])
        self.lines.append("#pragma omp target exit data"
                          + self.clauses([storage], lambda _: [kind]))
        storage.count = 0 if kind == "delete" else max(storage.count - 1, 0)

    def exit_all(self, storage):
        for _ in range(storage.count):
            self.lines.append("#pragma omp target exit data "
                              f"map(from: {self.item(storage, storage.section)})")
        storage.count = 0

    def update(self, _):
        self.lines.append(f"#pragma omp target update {self.random.choice(['to', 'from'])}"
                          f"({self.item(self.choose()[0])})")

    def show(self):
        self.steps += 1
        self.lines.append(f"show({self.seed}, {self.steps}, &s);")

    def block(self, length, depth):
        steps = [self.host_write, self.target, self.target, self.target_through_node,
                 self.target_members, self.enter_data, self.exit_data, self.update, self.update]
        for _ in range(length):
            self.random.choice(steps + [self.target_data] * (3 - depth))(depth)
            self.show()

    def function(self):
        self.block(12, 0)
        for storage in self.arrays + self.nodes:
            self.exit_all(storage)
        self.show()
        return "\n".join([
            f"static void case{self.seed}(void) {{",
            "struct State s = {{1, 2, 3}, {4, 5, 6}, {{7}, {8}},",
            "                  {{1, s.pointees[0], 2, 3}, {4, s.pointees[1], 5, 6}}};",
            "int *a = s.a, *b = s.b;",
            "struct Node *n0 = &s.nodes[0], *n1 = &s.nodes[1];",
            *self.lines, "}"])


def main():
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    print(PREAMBLE)
    for seed in seeds:
        print(Case(seed).function())
    print("int main(void) {", *(f"case{seed}();" for seed in seeds), "}")


main()
