"""The panel: a page that the running agent serves on loopback, for searching the Mac and asking the assistant."""
