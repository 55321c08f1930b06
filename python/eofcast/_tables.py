"""pandas objects as tables of text."""

from typing import Any

import pandas as pd

from eofcast._values import date_text


def period_text(period: pd.Period) -> str:
    """The name of a quarter or a fiscal year does not say which months it covers."""
    if period.freqstr[0] in "QYA":
        return f"{period.start_time:%Y-%m}/{period.end_time:%Y-%m}"
    return str(period) if period.freqstr == "M" else date_text(period.start_time)


def as_table(data: "pd.DataFrame | pd.Series[Any]") -> pd.DataFrame:
    """The index becomes columns, so that an index of times and stations gives a long table."""
    table = data.to_frame(data.name or "value") if isinstance(data, pd.Series) else data.copy()
    table.columns = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in table.columns]
    if isinstance(table.index, pd.RangeIndex) and table.index.name is None and table.index.start == 0:
        return table  # the index only counts the rows, and the times are among the columns
    for level in reversed(range(table.index.nlevels)):
        labels = table.index.get_level_values(level)
        unnamed = "station" if table.index.nlevels > 1 and labels.inferred_type == "string" else "time"
        texts = [period_text(period) for period in labels] if isinstance(labels, pd.PeriodIndex) else labels
        table.insert(0, str(labels.name or unnamed), texts, allow_duplicates=True)
    return table
