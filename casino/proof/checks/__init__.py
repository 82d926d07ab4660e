"""The checks on streams and rounds. They work alike on a database, an export or a record.

A new kind of stream needs these, under `casino/proof/`:

1. Add a case to `blank`, in `checks/fold.py`. Its state must be a msgspec type, since the mark
   stores it.
2. List its head and other rows in `database/projections.py`.
3. Write its check in `checks/streams.py`. Count amounts only for events after
   `fold.booked_version`, because earlier ones may be read again.
4. Call `fold.on_rest` at the last place that the check could go on from. Without that, the stream
   is read from its start whenever it has moved.
5. If its check needs other streams' old events, have `marks/choosing.py` read those whole, as it
   does a room's tables.
"""
