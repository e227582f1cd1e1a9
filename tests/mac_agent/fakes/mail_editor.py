"""Mail's windows for new messages, as the accessibility system shows them."""

from tests.mac_agent.fakes.screen import Node


class Live(Node):
    """An element with attributes that are worked out at each look."""

    def __getitem__(self, name):
        value = super().__getitem__(name)
        return value() if callable(value) else value


class MailEditor:
    def __init__(self, fakes, mail):
        self.mail, self.board, self.windows, self.selected = mail, fakes.pasteboard, {}, False
        desk, front = fakes.workspace, fakes.workspace.front
        process = desk.start("Mail", "com.apple.mail")
        desk.front = front
        items = [
            Node(
                "MenuItem",
                Title=title,
                Enabled=True,
                actions=["Press"],
                on_press=act,
                MenuItemCmdChar=key,
                MenuItemCmdModifiers=0,
            )
            for title, key, act in [("Alles auswählen", "A", self._select), ("Einsetzen", "V", self._paste)]
        ]
        bar = Node("MenuBar", Node("MenuBarItem"), Node("MenuBarItem", Node("Menu", *items), Title="Bearbeiten"))
        self.app = Live("Application", settable=["Frontmost"], MenuBar=bar, Windows=self._windows)
        self.app["FocusedWindow"] = lambda: self._windows()[-1]
        self.app["OnFrontmost"] = lambda: setattr(desk, "front", process.pid)
        self.select_all, self.paste = items
        fakes.screen.apps[process.pid] = self.app

    def _windows(self):
        shown = [message for message in self.mail.outgoing if message["visible"]]
        for message in shown:
            if message["id"] not in self.windows:
                body = Live("WebArea", settable=["Focused"], Id=message["id"])
                window = Node("Window", Node("TextField"), Node("ScrollArea", body), Title=message["subject"])
                body["Children"] = lambda key=message["id"]: self._paragraphs(key)
                window["Parent"], self.windows[message["id"]] = self.app, window
        return [self.windows[message["id"]] for message in shown]

    def _paragraphs(self, key):
        [message] = (each for each in self.mail.outgoing if each["id"] == key)
        return [
            Node("Group", Node("StaticText", Value=line), BlockQuoteLevel=level)
            for level, part in enumerate(["typed", "quoted"])
            for line in message.get(part, "").splitlines()
        ]

    def _select(self):
        self.selected = True

    def _paste(self):
        def paste(state):
            [message] = (each for each in state["outgoingMessages"] if each["id"] == self.app["FocusedUIElement"]["Id"])
            if self.selected:
                message.update(typed="", quoted="")
            part = "quoted" if state.get("trouble") == "pasted as a quotation" else "typed"
            if state.get("trouble") != "empty reply":
                message[part] = self.board.text + message.get(part, "")

        self.mail.change(paste)
        self.selected = False
