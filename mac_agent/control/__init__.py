"""The running agent's one control interface, which the commands, the menu-bar shell and the panel share.

`agent.Agent` does the work. The panel calls it directly, and everything else through `client.Control`, over a Unix
socket in ~/.orbit-mac that only this user can reach. A shell needs no more than this:

    with hosting.joined(mac, agent_id, confirm) as control:  # the running agent, or a new one on background threads
        web_view.load(control.panel_url())                   # works once; ask again if the page must be loaded anew
        for event in control.events(shell=True):             # on a thread; it ends when the agent quits
            match event.kind:
                case "status": ...  # event.status: `badge` for the menu-bar item, `summary`, `paused`, `hotkey`
                case "show": ...    # order the window front and make it key
                case "hide": ...    # order it out, which gives the focus back
                case "drag": ...    # begin a native drag of the file at event.path

    hotkey pressed         control.toggle_panel()  reads the selection first, then sends "show"; or sends "hide"
    window lost the focus  control.hide_panel()
    menu items             control.show_panel(), control.pause(), control.resume(), control.quit()

The page handles Escape itself, and the agent then sends "hide". Each method blocks and may raise `MacError`, so call
it off the main thread. For checks there are `Control(settings).status()`, which raises `NotRunning`, and
`.permissions()`, which are those of the agent's process and not of the caller's.
"""
