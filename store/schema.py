"""The tables, and the steps that bring an older workspace up to date.

A released step never changes: a new format is one more entry in MIGRATIONS. There are no keys or indexes, which would
slow every append; writers hold the workspace's lock and check for themselves. Compressing the runs' arrays would take
three times as long as storing them.
"""

MIGRATIONS = (
    """
    CREATE TABLE datasets (id TEXT, name TEXT, created TIMESTAMP, recipe TEXT, note TEXT);
    CREATE TABLE images (
        dataset TEXT, hash TEXT, file TEXT, original TEXT, page INT, top INT, "left" INT, "rows" INT, "columns" INT,
        depth TEXT, colour BOOL, source TEXT, specimen TEXT, copy_group TEXT, extras TEXT);
    CREATE TABLE sources (dataset TEXT, source TEXT, file TEXT, label TEXT);
    CREATE TABLE signatures (dataset TEXT, source TEXT, signature BLOB);
    CREATE TABLE classes (dataset TEXT, name TEXT, colour INT, declared BOOL);
    CREATE TABLE versions (dataset TEXT, version INT, who TEXT, "at" TIMESTAMP, summary TEXT, images INT);
    CREATE TABLE labels (dataset TEXT, version INT, hash TEXT, name TEXT, status TEXT);
    CREATE TABLE comments (dataset TEXT, hash TEXT, who TEXT, "at" TIMESTAMP, text TEXT);
    CREATE TABLE proposals (
        dataset TEXT, id TEXT, hash TEXT, action TEXT, label TEXT, seen TEXT, comment TEXT, who TEXT, "at" TIMESTAMP,
        settled BOOL);
    CREATE TABLE studies (
        id TEXT, name TEXT, dataset TEXT, created TIMESTAMP, note TEXT, label_version INT, fingerprint TEXT, plan TEXT,
        settings INT, repeats INT);
    CREATE TABLE members (study TEXT, hash TEXT, label INT, specimen TEXT, unit INT);
    CREATE TABLE settings (study TEXT, setting INT, factors TEXT);
    CREATE TABLE splits (study TEXT, repeat INT, arrays BLOB);
    CREATE TABLE runs (
        study TEXT, setting INT, repeat INT, key TEXT, error TEXT, n_train INT, n_test INT,
        accuracy DOUBLE, unclassified DOUBLE, feature_seconds DOUBLE, fit_seconds DOUBLE, predict_seconds DOUBLE,
        quantization_error DOUBLE, topographic_error DOUBLE, held_out_accuracy DOUBLE, caught DOUBLE,
        false_alarm_rate DOUBLE, auroc DOUBLE, class_counts BLOB, arrays BLOB USING COMPRESSION uncompressed);
    CREATE TABLE models (id TEXT, name TEXT, created TIMESTAMP, summary TEXT);
    """,
)

VERSION = len(MIGRATIONS)
DATASET_TABLES = ("images", "sources", "signatures", "classes", "versions", "labels", "comments", "proposals")
STUDY_TABLES = ("members", "settings", "splits", "runs")
