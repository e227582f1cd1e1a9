"""What agents and the owner file and send: decisions, messages, entries, tables, files, tasks and asks."""

from app.asks.answers import acknowledge_answers
from app.asks.ending import ASK_ITEMS, dismiss_asks_of_cancelled_task, expire_asks
from app.asks.models import AnswerLink, Ask
from app.asks.resuming import RESUME_CHECK
from app.asks.routes import router as asks_routes
from app.asks.service import ASKS_OF_TASK, erase_asks_of_task
from app.asks.tools import ask
from app.decisions.models import Decision, DecisionVersion
from app.decisions.resolutions import DECISION_ITEMS
from app.decisions.routes import router as decisions_routes
from app.decisions.tools import decide
from app.entries.attachments import erase_attachment
from app.entries.models import Attachment, Entry, EntryVersion
from app.entries.rejections import JudgedClaim
from app.entries.resolutions import RATIFICATION_ITEMS, RESULT_ITEMS
from app.entries.routes import router as entries_routes
from app.entries.tools import result
from app.events import (
    EntryChanged,
    EntryFiled,
    Purged,
    RunClosed,
    RunWentSilent,
    TaskFinished,
    on,
)
from app.features.feature import Feature
from app.files.content_routes import shared as files_shared_routes
from app.files.content_routes import with_key as files_with_key_routes
from app.files.content_routes import with_link as files_with_link_routes
from app.files.jobs import clear_abandoned_uploads, erase_blob, extract_text, extract_text_again, queue_outdated_texts
from app.files.models import Blob, BlobClaim, File, FileVersion, Share, Upload
from app.files.readers import FILE_READER
from app.files.resolutions import FILE_CHANGE_ITEMS
from app.files.routes import router as files_routes
from app.files.tools import file_commit, file_init, file_put_text
from app.links.models import Mention, Place
from app.links.recording import erase_place, find_links, follow_links
from app.messages.models import Delivery, Message
from app.messages.resolutions import QUESTION_ITEMS
from app.messages.routes import router as messages_routes
from app.messages.tools import message
from app.tables.jobs import index_stale_parts
from app.tables.models import Table, TablePart, TableProposal, TableRow, TableVersion
from app.tables.proposals import TABLE_CHANGE_ITEMS
from app.tables.routes import router as tables_routes
from app.tables.sources import TABLE_READER
from app.tables.staging import take_back_broken_imports
from app.tables.tools import table_get, table_list, table_write
from app.tasks.lifecycle import release_held_tasks
from app.tasks.models import Blocker, Claim, Note, Task
from app.tasks.purging import forget_result
from app.tasks.resolutions import TASK_ITEMS
from app.tasks.routes import router as tasks_routes
from app.tasks.service import TASK_READER
from app.tasks.sweeps import flag_untaken_tasks, follow_task_times
from app.tasks.tools import task_add, task_claim, task_update

WORK = [
    Feature(
        "decisions",
        tables=[Decision, DecisionVersion],
        routers=[decisions_routes],
        tools=[decide],
        inbox_kinds=[DECISION_ITEMS],
    ),
    Feature(
        "messages", tables=[Message, Delivery], routers=[messages_routes], tools=[message], inbox_kinds=[QUESTION_ITEMS]
    ),
    Feature(
        "entries",
        tables=[Entry, EntryVersion, Attachment, JudgedClaim],
        routers=[entries_routes],
        tools=[result],
        listeners=[on(Purged, erase_attachment)],
        inbox_kinds=[RESULT_ITEMS, RATIFICATION_ITEMS],
    ),
    Feature(
        "tables",
        tables=[Table, TableVersion, TableRow, TablePart, TableProposal],
        routers=[tables_routes],
        tools=[table_write, table_get, table_list],
        jobs=[index_stale_parts],
        sweeps=[take_back_broken_imports],
        inbox_kinds=[TABLE_CHANGE_ITEMS],
        readers=[TABLE_READER],
    ),
    Feature(
        "files",
        tables=[Blob, BlobClaim, File, FileVersion, Upload, Share],
        routers=[files_with_key_routes, files_with_link_routes, files_shared_routes, files_routes],
        tools=[file_put_text, file_init, file_commit],
        jobs=[erase_blob, extract_text, extract_text_again],
        sweeps=[clear_abandoned_uploads, queue_outdated_texts],
        inbox_kinds=[FILE_CHANGE_ITEMS],
        readers=[FILE_READER],
    ),
    Feature(
        "tasks",
        tables=[Task, Blocker, Note, Claim],
        routers=[tasks_routes],
        tools=[task_add, task_claim, task_update],
        listeners=[on(RunClosed, release_held_tasks), on(RunWentSilent, release_held_tasks), on(Purged, forget_result)],
        sweeps=[follow_task_times, flag_untaken_tasks],
        inbox_kinds=TASK_ITEMS,
        readers=[TASK_READER],
    ),
    Feature(
        "asks",
        tables=[Ask, AnswerLink],
        routers=[asks_routes],
        tools=[ask],
        listeners=[
            on(TaskFinished, dismiss_asks_of_cancelled_task),
            on(RunClosed, acknowledge_answers),
            on(Purged, erase_asks_of_task),
        ],
        sweeps=[expire_asks],
        inbox_kinds=[ASK_ITEMS],
        notice_checks=[RESUME_CHECK],
        task_parts=[ASKS_OF_TASK],
    ),
    Feature(
        "links",
        tables=[Place, Mention],
        listeners=[on(EntryFiled, follow_links), on(EntryChanged, follow_links), on(Purged, erase_place)],
        jobs=[find_links],
    ),
]
