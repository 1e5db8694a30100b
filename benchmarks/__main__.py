import argparse
import tempfile
from importlib import import_module
from pathlib import Path

NAMES = """prepare nightly topics topics-quality topics-scale align augment rerank phrases phrases-quality
lm lexchoice lexchoice-quality scale"""
BENCHMARKS = {name: import_module(f"benchmarks.{name.replace('-', '_')}") for name in NAMES.split()}

parser = argparse.ArgumentParser(prog="./build.sh bench", description="Time tenor beside its peers.")
parser.add_argument("names", nargs="*", default=["prepare"], help=f"Any of {', '.join(BENCHMARKS)}. Default: prepare.")
parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="The folder that holds europarl-en-fr/.")
parser.add_argument("--scratch", type=Path, help="Where to work. Default: the system's temporary folder.")
for benchmark in BENCHMARKS.values():
    benchmark.add_options(parser)
options = parser.parse_args()
if unknown := set(options.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark {unknown.pop()}")
if not (options.data / "europarl-en-fr").is_dir():
    parser.error(f"{options.data} has no europarl-en-fr/. Name its folder with --data")
for name in options.names:
    with tempfile.TemporaryDirectory(dir=options.scratch) as scratch:
        BENCHMARKS[name].run(options, Path(scratch))
