from collections.abc import Callable

from app.core.tools.registry import Call, WriteInput, tool
from app.files import blobs, filing, uploads
from app.files.patching import patch_file
from app.files.receiving import over_the_limit
from app.files.schemas import Begun, Commit, Init, PutText, Stored
from app.files.store import store_of
from app.index import service as index
from app.runs.acting import act, reader


@tool("file_put_text", writes=True, slow=True)
def file_put_text(call: Call, args: PutText) -> Callable[[], Stored]:
    """Store a text deliverable (CSV, HTML, code) as a file. ref is a stable name such as leads.csv: the same ref again
    makes a new version. Read it with orbit_get."""
    if args.is_patch:
        return lambda: patch_file(call.begin(), act(call, args, args.project), args)
    data, store = args.content.encode(), store_of(call.runtime)
    if len(data) > call.runtime.settings.max_upload_bytes:
        raise over_the_limit(call.runtime)
    with call.runtime.database.read() as session:
        project = reader(session, call.by, args, args.project).project
        name = filing.name_for(args, filing.find_file(session, project, args.ref))
    text = filing.KnownText(name, index.analyse(name, args.content))
    store.check()
    with store.spool() as spool:
        spool.write(data)
        content = call.until_done.enter_context(blobs.kept(call.runtime, spool))
    return lambda: filing.add_file(call.begin(), act(call, args, args.project), args, content, text=text)


@tool("file_init", writes=True)
def file_init(call: Call, args: Init) -> Begun:
    """Begin uploading a binary or large file. PUT its bytes to upload_url with no key (curl -T FILE URL), then call
    orbit_file_commit."""
    if args.size > call.runtime.settings.max_upload_bytes:
        raise over_the_limit(call.runtime)
    actor = act(call, args, args.project)
    return uploads.begin(call.begin(), actor, call.by.key_id, args)


@tool("file_commit", writes=True)
def file_commit(call: Call, args: Commit) -> Stored:
    """Finish an upload, making it the file's newest version. sha256, if given, must match."""
    upload = uploads.visible_upload(call.begin(), call.by, args.upload_id)
    agent_id = args.agent_id or call.by.agent_id or upload.author
    run_id = args.run_id or (upload.run_id if agent_id == upload.author else None)
    actor = act(call, WriteInput(agent_id=agent_id, run_id=run_id), upload.project)
    return uploads.commit(call.begin(), actor, upload.id, args.sha256, args.sources)
