"""Long frames whose labels stay categorical, so that ten million rows fit in little memory."""

from collections.abc import Sequence

import numpy as np
import pandas as pd


def one_label(label: str, count: int) -> pd.Categorical:
    return pd.Categorical.from_codes(np.zeros(count, np.int8), [label])


def stacked(parts: Sequence[pd.DataFrame], *labels: str) -> pd.DataFrame:
    """One frame that begins with `labels`, each with only the categories that it uses."""
    frame = pd.concat([part.drop(columns=list(labels)) for part in parts], ignore_index=True)
    for at, label in enumerate(labels):
        joined = pd.api.types.union_categoricals([part[label] for part in parts])
        # remove_unused_categories would sort all the codes.
        unused = np.setdiff1d(np.arange(len(joined.categories)), pd.unique(joined.codes))
        frame.insert(at, label, joined.remove_categories(joined.categories[unused]) if len(unused) else joined)
    return frame
