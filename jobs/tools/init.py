"""Starter pipelines."""

from tenor.schemas.errors import InputError, unknown
from tenor.schemas.steps.tools import Init
from tenor.udfs.package_data import package_file


def init(options: Init) -> str:
    paths = sorted(package_file("tenor.conf", "pipelines").glob("*.yaml"))
    starters = {path.stem: path.read_text("utf-8") for path in paths}
    if not options.name:
        return "".join(f"{name:10} {text.splitlines()[0].lstrip('# ')}\n" for name, text in starters.items())
    if options.name not in starters:
        raise InputError(unknown("starter pipeline", options.name, starters))
    return starters[options.name].replace("<sample>", str(package_file("tenor.conf", "sample")))
