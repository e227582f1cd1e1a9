"""`orbit-mac app`: a menu-bar item, a hotkey and a floating window around the panel's page.

It shows what `mac_agent.control` reports and passes on what the owner does. AppKit is touched only on the main thread,
and the control socket only off it.
"""
