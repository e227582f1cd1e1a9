"""The text of documents. `reading` has the readers, which are run through `read_limited`."""
