"""From bytes to a record.

``layouts`` and ``replies`` make delimited text, and ``table`` and ``reshape`` find the table in it.
``meanings`` proposes what each column is, from ``hints``, ``providers`` and ``columns``. ``reader``
then has the values bear that out: the dates (``row_dates``), the station (``selection``), the
temperatures (``air_columns``) and the other units (``conversion``). What they leave open is a
``Doubt``, and ``doubts.settle`` makes one refusal of them all.
"""
