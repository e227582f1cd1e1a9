'''The tools, in one package per area. The catalog imports every module here whose name has no leading underscore,
so import heavy libraries inside functions. Tools are synchronous, and each call has a thread of its own.

    class CreateNote(Arguments):
        title: str = Field(min_length=1, description="The note's first line.")

    @tool("notes", Risk.WRITE, needs=[automation("Notes", "com.apple.Notes")])
    def create_note(context: Context, arguments: CreateNote) -> Plan:
        """Creates a note. (A model reads this.)"""
        folder = find_folder(context)  # Resolve and check here, and change nothing.

        def perform() -> Result:
            ...
            return Result(f"Created {line(arguments.title)}.", {"id": ...}, items=[Item("note", arguments.title)])

        card = Card("Create note", [CardField("Title", arguments.title, argument="title")], verb="Create")
        return Plan(perform, card, [Target("folder", folder.name, folder.id)])

- A `read` or `draft` tool just returns its `Result`. Any call of class `write` or above returns a `Plan`.
- The function runs again on approval, and `perform` follows only if the targets' ids and versions are the same. So
  whatever must not change behind the card, recipients included, is a `Target`. See `mac_protocol.plans`.
- Fail with an error of `mac_protocol.errors`. One raised by `perform` says that nothing changed, except `TimedOut`,
  `Stopped`, `TooMuchOutput` and `OutcomeUnknown`, which give the status `unknown`.
- The owner's content enters `Result.text` through `mac_protocol.content`: `line` for values, `wrap` for longer text.
- A listing reads its items through `mac_agent.skipped`, so that a bad one is left out and counted.
- Paths go through `context.files`, programs through `mac_agent.macos.process.run`, and whatever outlives a call
  through `context.resource`. An area's own setting is a field of `context.settings.variables`.
- An argument named by a Python keyword takes an alias: `start: str = Field(alias="from")`.

Tests use the `mac` fixture of tests/mac_agent/conftest.py; tests/mac_agent/fakes/__init__.py says how a fake plugs in.
'''
