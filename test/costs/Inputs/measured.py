"""measured.py REPORT WRONG: what the profiler should say of test/hardware/transposes.c, as CSV.

The values are worked out from the size of the matrix. WRONG is added to those of the first kernel.
"""

import json
import sys

report = json.load(open(sys.argv[1]))
wrong = int(sys.argv[2])
requests = 128 * 128 // 32
if report["driver"] == "cuda":
    print('==PROF== Connected\n"ID","Kernel Name","Block Size","Metric Name","Metric Value"')
else:
    print('"Dispatch_Id","Kernel_Name","Counter_Name","Counter_Value","Start_Timestamp"')
for symbol in (kernel["symbol"] for kernel in report["costs"]):
    if report["driver"] == "cuda":
        for field, op, each in (("requests", "ld", 1), ("requests", "st", 1), ("sectors", "ld", 8),
                                ("sectors", "st", 32 if "naive" in symbol else 8)):
            metric = f"l1tex__t_{field}_pipe_lsu_mem_global_op_{op}.sum"
            print(f'"0","{symbol}","(128, 1, 1)","{metric}","{each * requests + wrong:,}"')
    else:
        conflicts = 30 * requests if "tiled" in symbol else 0
        print(f'1,"{symbol}.kd","SQ_LDS_BANK_CONFLICT",{conflicts + wrong}.000000,5')
    wrong = 0
