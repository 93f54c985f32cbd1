"""A process's memory, on Linux. Unlike getrusage's, this peak is not inherited from its parent."""

import re
from pathlib import Path


def megabytes_of(process: int | str, field: str) -> int:
    """VmRSS is what it holds now, and VmHWM its peak."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(rf"{field}:\s+(\d+)", status)[0]) // 1024
