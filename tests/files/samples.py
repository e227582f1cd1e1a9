"""Small documents, and the steps of an upload."""

import io
import zipfile

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATIONSHIPS = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" '
    'Target="word/main.xml"/></Relationships>'
)


def pdf(*pages, encrypted=False):
    """A page with no text is what a scan looks like to a reader of text."""
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for text in pages:
        drawn = f"BT /F 18 Tf 72 720 Td ({text}) Tj ET" if text else "72 600 200 100 re f"
        page = f"/Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
        objects += [f"<<{page}/Resources<</Font<</F 3 0 R>>>>>>", f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream"]
    lock = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'ab' * 32}>/U<{'cd' * 32}>>>/ID[<01><01>]" * encrypted
    body, places = "%PDF-1.4\n", ""
    for number, each in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    size = len(objects) + 1
    end = f"trailer<</Size {size}/Root 1 0 R{lock}>>\nstartxref\n{len(body)}\n%%EOF"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{places}{end}".encode()


def word(body):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        archive.writestr("_rels/.rels", _RELATIONSHIPS)
        archive.writestr("word/main.xml", f'<document xmlns="{_WORD}"><body>{body}</body></document>')
    return file.getvalue()


def put(agent, data, ref="report.bin", **options):
    """The first two steps. Returns the upload's id."""
    begun = agent.file_init(ref=ref, size=len(data), **options)
    agent.api.http.put(begun["upload_url"], content=data).raise_for_status()
    return begun["upload_id"]


def upload(agent, data, ref="report.bin", **options):
    return agent.file_commit(upload_id=put(agent, data, ref, **options))


def download(api, file, headers=None, **query):
    return api.request("GET", f"/files/{file['id']}/content", headers, params=query)


def on_disk(home):
    """The bytes of everything in the blob folder."""
    return sorted(path.read_bytes() for path in (home / "blobs").rglob("*") if path.is_file())
