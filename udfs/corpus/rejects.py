"""`_rejects/`: each row that was left out, with its file, line and reason."""

import json

import pyarrow as pa


def reject_lines(rows: pa.Table, reasons: pa.Array) -> bytes:
    """JSON lines, so that whatever a row holds stays on one line and stays text."""
    kept = [name for name in rows.column_names if name == "doc" or name.endswith(("_text", "_file", "_file_line"))]
    lines = []
    for row, reason in zip(rows.select(kept).to_pylist(), reasons.to_pylist(), strict=True):
        side = "src" if row["src_file"] else "tgt"
        where = {"file": row.pop(f"{side}_file"), "line": row.pop(f"{side}_file_line"), "reason": reason}
        lines.append(json.dumps(where | row, ensure_ascii=False) + "\n")
    return "".join(lines).translate({0x85: "\\u0085", 0x2028: "\\u2028", 0x2029: "\\u2029"}).encode()
