"""list_costs.py REPORT advice|lines|FIELD,...: some of each kernel's costs, in the source's order.

It also checks that the instructions of the lines add up to the software GPU's own count.
"""

import json
import re
import sys

report = json.loads(open(sys.argv[1]).readlines()[-1])
kernels = report["costs"]
assert sum(kernel["launches"] for kernel in kernels) == report["kernels"] > 0
assert report["instructions"] == sum(
    line["instructions"] for kernel in kernels for line in kernel["statements"])


def place_of(kernel):
    return int(re.findall(r"\d+", kernel["kernel"])[-1]), kernel["kernel"]


for kernel in sorted(kernels, key=place_of):
    name = kernel["kernel"].split(" at ")[0].removeprefix("void ")
    if sys.argv[2] == "advice":
        for advice in kernel["advice"] or ["none"]:
            print(f"{name}: {advice}")
    elif sys.argv[2] == "lines":
        own = {line["location"] for line in kernel["statements"] if not line["in_runtime"]}
        for line in kernel["lines"]:
            steps = "sectors" if line["space"] == "global" else "passes"
            if line["location"] in own:
                print(f"{name}: {line['space']} {line['access']} {line['variable']}",
                      f"{line['requests']} {line[steps]}/{line['ideal_' + steps]}")
    else:
        print(f"{name}:", *(json.dumps(kernel[field]) for field in sys.argv[2].split(",")))
print("end")
