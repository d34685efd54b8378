"""Run as a script: writes each filled row of a workbook's visible sheets as a JSON line of sheet, row and cells.

Calamine holds a sheet whole, as a grid from its first cell to its last with a copy of a shared text in each cell, so
a few kilobytes can ask for more memory than any machine has. Here that ends only this process.
"""

import sys

import orjson
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum


def dump(path: str, memory: int) -> None:
    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
        memory = memory if allowed == resource.RLIM_INFINITY else min(memory, allowed)
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with open(path, "rb") as raw:  # noqa: PTH123
        workbook = CalamineWorkbook.from_filelike(raw)
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
            for line, cells in enumerate(sheet.iter_rows() if sheet.start else (), 1):
                if any(cell != "" for cell in cells):
                    sys.stdout.buffer.write(orjson.dumps([about.name, line, cells], default=str) + b"\n")


if __name__ == "__main__":
    dump(sys.argv[1], int(sys.argv[2]))
