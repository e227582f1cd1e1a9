"""The clipboard. `mac.fakes.pasteboard.text` is what it holds; `copy` fills it as another app would."""

from tests.mac_agent.fakes.frameworks import NSObject, installed

TEXT, FILE = "public.utf8-plain-text", "public.file-url"


class NSPasteboardItem(NSObject):
    def __init__(self, values=()):
        self.values = dict(values)

    def types(self):
        return list(self.values)

    def dataForType_(self, kind):
        return self.values.get(kind)

    def setData_forType_(self, data, kind):
        self.values[kind] = data
        return True

    def setString_forType_(self, text, kind):
        return self.setData_forType_(text, kind)

    def stringForType_(self, kind):
        return self.values.get(kind)


class NSPasteboard(NSObject):
    def __init__(self):
        self.items, self.changes = [], 0

    @classmethod
    def generalPasteboard(cls):
        return cls.general

    def copy(self, *items):
        self.clearContents()
        self.items = list(items)

    @property
    def text(self):
        return self.stringForType_(TEXT)

    def types(self):
        return [kind for item in self.items for kind in item]

    def changeCount(self):
        return self.changes

    def pasteboardItems(self):
        return [NSPasteboardItem(item) for item in self.items]

    def stringForType_(self, kind):
        return "\n".join(item[kind] for item in self.items if kind in item) if kind in self.types() else None

    def clearContents(self):
        self.items, self.changes = [], self.changes + 1
        return self.changes

    def writeObjects_(self, items):
        self.items += [item.values for item in items]
        return True

    def setString_forType_(self, value, kind):
        if self.items:  # Only the app that cleared it may write to it.
            return False
        self.items = [{kind: value}]
        return True


def install(world):
    board = NSPasteboard()
    installed(world).provide(NSPasteboard, NSPasteboardItem, general=board)
    installed(world).define(NSPasteboardTypeString=TEXT, NSPasteboardTypeFileURL=FILE)
    return board
