"""OpenMP's rules for mapping data, for random_maps.py. A cell is the C text of one integer."""


class Mapping:
    def __init__(self, cells):
        self.values, self.count, self.holds = dict.fromkeys(cells), 0, 0


class Model:
    def __init__(self, host):
        self.host, self.mappings = host, []

    def find(self, cell):
        return next((mapping for mapping in self.mappings if cell in mapping.values), None)

    def device(self, cell):
        return self.find(cell).values

    def send(self, cells):
        for cell in filter(self.find, cells):
            self.device(cell)[cell] = self.host[cell]

    def fetch(self, cells):
        for cell in filter(self.find, cells):
            assert self.device(cell)[cell] is not None, f"the program reads {cell} unset"
            self.host[cell] = self.device(cell)[cell]

    def enter(self, cells, kind, always=False, hold=False):
        mapping = self.find(cells[0])
        is_new = mapping is None
        if is_new:
            mapping = Mapping(cells)
            self.mappings.append(mapping)
        assert set(cells) <= set(mapping.values), "the program extends a mapping"
        mapping.holds += hold
        mapping.count += not hold
        if kind in ("to", "tofrom") and (is_new or always):
            self.send(cells)
        return is_new

    def leave(self, cells, kind, always=False, hold=False):
        mapping = self.find(cells[0])
        if mapping is None:
            return
        mapping.holds -= hold
        mapping.count = 0 if kind == "delete" else max(mapping.count - (not hold), 0)
        is_last = mapping.count + mapping.holds == 0
        if kind in ("from", "tofrom") and (is_last or always):
            self.fetch(cells)
        if is_last:
            self.mappings.remove(mapping)
