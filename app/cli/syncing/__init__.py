"""The machine's side of `orbit sync`: scan the folder, match its files with what Orbit has, and send the difference.

Every pass starts from the whole folder and the server's record of it, and keeps no record of its own. So a missed event
or a pass that broke off is made good by the next one.
"""
