"""What the reader refuses, so that a wrong or broken file fails quickly instead of filling the memory."""

MB = 1 << 20

MAX_DOCUMENT_MB = 128
"""One row, line or document file, after decompression."""

MAX_UNSTREAMED_MB = 1024
"""A JSON array or a workbook after decompression. These two are held in memory whole."""

MAX_UPLOAD_MB = 1024
"""One file uploaded through the app. Files named by path have no size limit."""

MAX_NESTING = 100
"""Levels of lists and objects in one JSON row."""

MAX_COLUMNS = 2000

MAX_SHEET_CELLS = 50_000_000
"""Rows times columns of a sheet's used range, empty cells included."""
