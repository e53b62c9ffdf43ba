"""The sizes past which input is refused. docs/data.md states them."""

MAX_PIXELS = 250_000_000
MAX_PAGES = 10_000
MAX_FILE_BYTES = 4 * 2**30
MAX_SHEET_BYTES = 200 * 2**20
MAX_ZIP_BYTES = 50 * 2**30
MAX_NODES = 10_000
MAX_EPOCHS = 100_000
MAX_RUNS = 1_000_000
MAX_CLASSES = 2_000
