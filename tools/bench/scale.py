"""What one key costs in bytes and in time, alone and inside a Spark query on one core."""

import os
import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pairstream as ps
import pandas as pd
from pairstream.spark import run_by_key, score
from pyspark.sql import SparkSession

SHAPES: list[tuple[int, dict[str, Any]]] = [
    (8, {}),
    (8, {"budget": 32}),
    (8, {"learning": "none"}),
    (64, {}),
    (64, {"learning": "none"}),
]
SETTLING_ROWS = 200_000
KEYS = 200
ROWS_A_KEY = [2000, 10, 10, 10, 1000, 1000, 1000]  # By trigger. The first fills the keys' state.
SCORED_ROWS = 4_000_000
ROCKSDB = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"


def print_pipeline(columns: int, options: dict[str, Any]) -> None:
    _, rows, outcomes = ps.simulate("sensors", SETTLING_ROWS, sensors=columns)
    pipeline = ps.Pipeline(columns, **options)
    start = time.thread_time()
    pipeline.update(rows, outcomes)
    rate = len(rows) / (time.thread_time() - start)
    saved = pipeline.save()
    turns = timeit.repeat(lambda: ps.load(saved).save(), timer=time.thread_time, number=1)
    settings = ", ".join(f"`{name}={value!r}`" for name, value in options.items()) or "defaults"
    cells = f"{len(saved) / 1000:.0f} | {rate:,.0f} | {1000 * min(turns):.2f}"
    print(f"| {columns} | {settings} | {cells} |")


def local_session(folder: Path) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, Any] = {
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.streaming.stateStore.providerClass": ROCKSDB,
        "spark.sql.warehouse.dir": str(folder),
    }
    return SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()


def write_triggers(folder: Path) -> list[str]:
    """One file for each trigger. Returns the features."""
    folder.mkdir()
    first = 0
    for seed, count in enumerate(ROWS_A_KEY):
        columns, rows, outcomes = ps.simulate("sensors", KEYS * count, seed=seed)
        key, step = np.divmod(np.arange(len(rows)), count)
        frame = pd.DataFrame(rows, columns=columns).assign(y=outcomes, key=key, time=first + step)
        frame.to_parquet(folder / f"{seed}.parquet")
        os.utime(folder / f"{seed}.parquet", (seed + 1, seed + 1))  # Spark reads the oldest first.
        first += count
    return columns


def print_query(spark: SparkSession, folder: Path) -> None:
    features = write_triggers(folder / "in")
    schema = spark.read.parquet(f"{folder}/in").schema
    source = spark.readStream.schema(schema).option("maxFilesPerTrigger", 1).parquet(f"{folder}/in")
    scored = run_by_key(source, key="key", time="time", features=features, target="y")
    writer = scored.writeStream.format("noop").option("checkpointLocation", f"{folder}/checkpoint")
    query = writer.start()
    query.processAllAvailable()
    triggers = [(each["numInputRows"], each["batchDuration"]) for each in query.recentProgress]
    query.stop()
    for count in sorted(set(ROWS_A_KEY[1:])):
        milliseconds = min(duration for rows, duration in triggers if rows == KEYS * count)
        rate = 1000 * KEYS * count / milliseconds
        print(f"| `run_by_key`, {count:,} rows a key | {milliseconds / KEYS:.1f} | {rate:,.0f} |")


def print_scoring(spark: SparkSession) -> None:
    columns, rows, outcomes = ps.simulate("sensors", 5000)
    model = ps.Ranker(columns)
    model.update(rows, outcomes)
    frame = spark.range(SCORED_ROWS).selectExpr(*(f"rand() as {name}" for name in columns))
    writer = score(frame, model).write.format("noop").mode("overwrite")
    seconds = min(timeit.repeat(writer.save, number=1, repeat=3))
    print(f"| `score` | | {SCORED_ROWS / seconds:,.0f} |")


def main() -> None:
    print("| d | one pipeline | checkpoint, kB | rows a second | load and save, ms |")
    print("|---" * 5 + "|")
    for columns, options in SHAPES:
        print_pipeline(columns, options)
    print("\n| Spark, one task at a time, d = 8 | ms a key | rows a second |\n|---|---|---|")
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    with tempfile.TemporaryDirectory() as name, local_session(Path(name)) as spark:
        print_query(spark, Path(name))
        print_scoring(spark)


if __name__ == "__main__":
    main()
