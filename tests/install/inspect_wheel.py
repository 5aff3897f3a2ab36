"""Fails unless a wheel is for the stable ABI, is under 100 MB, and holds its stubs, its notices and the model once."""

import sys
import zipfile
from pathlib import Path

MODEL = Path(__file__).resolve().parents[2] / "crates/english/model"
MAX_BYTES = 100_000_000

wheel = Path(sys.argv[1])
with zipfile.ZipFile(wheel) as archive:
    names = {Path(name).name for name in archive.namelist()}
    content = b"".join(map(archive.read, archive.namelist()))

faults = [f"it lacks {name}" for name in ("py.typed", "_native.pyi", "NOTICE.md", "LICENSE-MIT") if name not in names]
if "-abi3-" not in wheel.name:
    faults.append("it is not for the stable ABI")
if wheel.stat().st_size >= MAX_BYTES:
    faults.append("it has 100 MB or more")
for part in MODEL.glob("*.sentval"):
    if (copies := content.count(part.read_bytes())) != 1:
        faults.append(f"it holds {part.name} {copies} times")
print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.1f} MB")
sys.exit("; ".join(faults) or None)
