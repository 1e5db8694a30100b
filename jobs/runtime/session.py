"""Starting Spark: on first use, once, and leaving alone what spark-submit or the caller set."""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

lazy from pyspark import SparkConf, SparkContext

from tenor.schemas.errors import InputError
from tenor.schemas.steps.base import Options, SparkOptions
from tenor.udfs.package_data import conf_lines, package_file

OLDEST_JAVA = 17

_started: tuple[SparkContext, dict[str, str]] | None = None


def submitted() -> bool:
    """Whether spark-submit started this process."""
    return "PYSPARK_GATEWAY_PORT" in os.environ


def spark_settings(options: SparkOptions) -> dict[str, str]:
    return options.conf | ({"spark.master": options.master} if options.master else {})


def spark_version() -> dict[str, str]:
    """Empty where no Spark was needed. On a cluster, pyspark is the cluster's, and no installed package."""
    return {"pyspark": sys.modules["pyspark"].__version__} if "pyspark" in sys.modules else {}


def spark_context(settings: dict[str, str]) -> SparkContext:
    global _started
    if _started and settings and _started[1] != settings:
        _started[0].stop()
    if SparkContext._active_spark_context:
        return SparkContext._active_spark_context
    defaults = {} if submitted() else _prepare_launch(settings.get("spark.master", "local[*]"))
    try:
        context = SparkContext(conf=SparkConf().setAll(list((defaults | settings).items())))
    except Exception as error:
        cause = re.search(r"(?:Exception|Error): (.*)", str(error))
        raise InputError(f"Spark did not start: {cause[1] if cause else error}. Check --master and --conf.") from None
    _started = context, settings
    return context


def start_if_submitted(commands: Iterable[Options]) -> None:
    """YARN fails a program that ends, or waits 100 s, without having started Spark, and one that starts it twice."""
    if not submitted():
        return
    first, *others = [spark_settings(each) for each in commands if isinstance(each, SparkOptions)] or [{}]
    is_on_cluster = spark_context(first).getConf().get("spark.submit.deployMode") == "cluster"
    if is_on_cluster and any(each and each != first for each in others):
        raise InputError(
            "The steps differ in their conf or master, and with --deploy-mode cluster Spark starts just once. "
            "Give the settings to spark-submit, or submit each step by itself."
        )


def _prepare_launch(master: str) -> dict[str, str]:
    find_java()
    logging = package_file("tenor.conf", "log4j2.properties").as_uri()
    defaults = _properties("spark.properties") | {
        "spark.master": master,
        "spark.ui.showConsoleProgress": str(sys.stderr.isatty()).lower(),
        "spark.driver.extraJavaOptions": f"-Dlog4j2.configurationFile={logging}",
    }
    if master.startswith("local"):
        os.environ["PYSPARK_PYTHON"] = sys.executable
        return defaults | _properties("spark-local.properties")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    return defaults


def _properties(name: str) -> dict[str, str]:
    return dict(line.split("=", 1) for line in conf_lines(name))


def find_java() -> None:
    """Spark's own message for a missing or old Java names neither."""
    # conda and build.sh put Java here, and cron activates no environment.
    if (bundled := Path(sys.prefix, "lib/jvm")).is_dir():
        os.environ["JAVA_HOME"] = str(bundled)
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=home and f"{home}/bin")
    advice = f"Install Java {OLDEST_JAVA} or newer (on Debian: apt install default-jre-headless), or set JAVA_HOME."
    if not java:
        raise InputError(f"Spark needs Java, and there is none {f'in {home}' if home else 'on PATH'}. {advice}")
    release = Path(java).resolve().parents[1] / "release"
    version = release.exists() and re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', release.read_text())
    if version and int(version[1]) < OLDEST_JAVA:
        raise InputError(f"{java} is Java {version[1]}, which is too old for Spark. {advice}")
