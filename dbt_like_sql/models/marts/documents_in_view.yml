description: >-
  For each forecast and revision, a row for each document that had arrived and bore on its steps. A fallback has none.
columns:
  bears_from: The start of the first forecast interval that the document bears on.
  bears_until: The end of the last.
  announced_change: >-
    The largest change of load that the model reads in it, as a share of the usual load times its chance;
    -0.8 is a sure shutdown. Null where the model has no text features.
