"""Word files that are put together as Word writes them, and the text that each should give."""

import io
import zipfile

_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = (
    " ".join(
        f'xmlns:{prefix}="http://schemas.{address}"'
        for prefix, address in {
            "w": "openxmlformats.org/wordprocessingml/2006/main",
            "r": "openxmlformats.org/officeDocument/2006/relationships",
            "m": "openxmlformats.org/officeDocument/2006/math",
            "mc": "openxmlformats.org/markup-compatibility/2006",
            "a": "openxmlformats.org/drawingml/2006/main",
            "p": "openxmlformats.org/presentationml/2006/main",
            "wp": "openxmlformats.org/drawingml/2006/wordprocessingDrawing",
            "wps": "microsoft.com/office/word/2010/wordprocessingShape",
        }.items()
    )
    + ' xmlns:v="urn:schemas-microsoft-com:vml"'
)


def zipped(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def relationships(*links):
    """Each link is an id, a kind and a target."""
    listed = "".join(
        f'<Relationship Id="{name}" Type="{_OFFICE}/relationships/{kind}" Target="{target}"'
        + ' TargetMode="External"' * ("://" in target)
        + "/>"
        for name, kind, target in links
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'
    )


def document(body, main="document.xml", **parts):
    kinds = {main: "document.main"} | {f"{kind}.xml": kind for kind in parts}
    types = "".join(
        f'<Override PartName="/word/{name}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.{kind}+xml"/>'
        for name, kind in kinds.items()
    )
    roots = {kind: {"header": "hdr", "footer": "ftr"}.get(kind, kind) for kind in parts}
    margins = "".join(f'<w:{k}Reference w:type="default" r:id="{k}"/>' for k in ("header", "footer") if k in parts)
    return zipped(
        {
            "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f"{types}</Types>",
            "_rels/.rels": relationships(("main", "officeDocument", f"word/{main}")),
            f"word/{main}": f"<w:document {NAMESPACES}><w:body>{body}"
            f"<w:sectPr>{margins}</w:sectPr></w:body></w:document>",
            f"word/_rels/{main}.rels": relationships(
                ("link", "hyperlink", "https://quay.example/fees"), *((kind, kind, f"{kind}.xml") for kind in parts)
            ),
        }
        | {f"word/{kind}.xml": f"<w:{roots[kind]} {NAMESPACES}>{xml}</w:{roots[kind]}>" for kind, xml in parts.items()}
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*pieces, properties=""):
    inside = "".join(piece if piece.startswith("<") else run(piece) for piece in pieces)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inside}</w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{c if c.startswith('<') else paragraph(c)}</w:tc>" for c in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def math(kind, **arguments):
    inside = "".join(f"<m:{name}><m:r><m:t>{text}</m:t></m:r></m:{name}>" for name, text in arguments.items())
    return f"<m:oMath><m:{kind}>{inside}</m:{kind}></m:oMath>"


def clause(text, level=0, listed=1):
    return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{listed}"/></w:numPr>')


def tracked(kind, inside=""):
    return f'<w:{kind} w:id="1" w:author="Owner">{inside}</w:{kind}>'


def field(code, shown):
    mark = '<w:r><w:fldChar w:fldCharType="{}"/></w:r>'.format
    return f"{mark('begin')}<w:r><w:instrText>{code}</w:instrText></w:r>{mark('separate')}{run(shown)}{mark('end')}"


UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'
_LEVELS = "".join(
    f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
    for level, (start, form, text) in enumerate(
        [(4, "decimal", "§ %1"), (1, "decimal", "%1.%2"), (1, "lowerLetter", "(%3)"), (4, "lowerRoman", "%4.")]
    )
)
NUMBERING = (
    f'<w:abstractNum w:abstractNumId="0">{_LEVELS}</w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
STYLES = (
    f'<w:style w:type="character" w:styleId="Power"><w:name w:val="Power"/><w:rPr>{UP}</w:rPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Clause"><w:name w:val="Clause"/>'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="Bold"><w:name w:val="Bold"/><w:basedOn w:val="Clause"/></w:style>'
)
_BOX = f"<w:txbxContent>{paragraph('Gate code')}</w:txbxContent>"
BOX = (
    '<w:r><mc:AlternateContent><mc:Choice Requires="wps"><w:drawing><wp:inline><wp:extent cx="2000000" cy="500000"/>'
    '<wp:docPr id="1" name="Box"/><a:graphic>'
    '<a:graphicData uri="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><wps:wsp><wps:spPr/>'
    f"<wps:txbx>{_BOX}</wps:txbx><wps:bodyPr/></wps:wsp></a:graphicData></a:graphic></wp:inline></w:drawing></mc:Choice>"
    f"<mc:Fallback><w:pict><v:rect><v:textbox>{_BOX}</v:textbox></v:rect></w:pict></mc:Fallback></mc:AlternateContent></w:r>"
)
_GONE = tracked("del", "<w:r><w:delText>90</w:delText></w:r>")
_STRUCK_ROW = f"<w:tr><w:trPr>{tracked('del')}</w:trPr><w:tc>{paragraph(_GONE)}</w:tc></w:tr></w:tbl>"
_COMMENTED = '<w:r><w:commentReference w:id="0"/></w:r>'

KINDS = {
    "main part": (document(paragraph("Moored"), main="document2.xml"), "Moored"),
    "power": (document(paragraph("10", run("-3", UP), " and CO", run("2", DOWN))), "10⁻³ and CO₂"),
    "power by style": (document(paragraph("2", run("8", '<w:rStyle w:val="Power"/>')), styles=STYLES), "2⁸"),
    "fraction": (document(paragraph("Use 2", math("f", num="3", den="4"), " cups")), "Use 2 3/4 cups"),
    "equation": (
        document(
            paragraph(
                math("sSup", e="x", sup="2"),
                " or ",
                math("f", num="a+b", den="2"),
                " or ",
                math("rad", deg="3", e="27"),
            )
        ),
        "x² or $\\frac{a+b}{2}$ or $\\sqrt[3]{27}$",
    ),
    "footnote": (
        document(
            paragraph("Pay 40", '<w:r><w:footnoteReference w:id="7"/></w:r>'),
            footnotes=f'<w:footnote w:id="7">{paragraph("Before tax")}</w:footnote>',
        ),
        "Pay 40[1]\n\n[1] Before tax",
    ),
    "text box": (document(paragraph("Before", BOX) + paragraph("After")), "Before\nGate code\nAfter"),
    "move": (document(paragraph(tracked("moveFrom", run("Once"))) + paragraph(tracked("moveTo", run("Once")))), "Once"),
    "deletion": (
        document(
            paragraph("In ", _GONE, tracked("ins", run("30")), " days")
            + table(["Kept"]).replace("</w:tbl>", _STRUCK_ROW)
        ),
        "In 30 days\nKept",
    ),
    "table": (
        document(
            table(["Berth", "", "Fee"], [paragraph("North") + paragraph("quay"), table(["a", "b"]) + paragraph(), "12"])
        ),
        "Berth\t\tFee\nNorth quay\ta b\t12",
    ),
    "clauses": (
        document(
            clause("Term")
            + clause("Start", 1)
            + clause("Day", 2)
            + clause("Hour", 3)
            + paragraph("Aside")
            + clause("End", 1)
            + clause("Annex", listed=2),
            numbering=NUMBERING,
        ),
        "§ 4 Term\n4.1 Start\n(a) Day\niv. Hour\nAside\n4.2 End\n§ 1 Annex",
    ),
    "clauses by style": (
        document(paragraph("Term", properties='<w:pStyle w:val="Bold"/>') * 2, numbering=NUMBERING, styles=STYLES),
        "§ 4 Term\n§ 5 Term",
    ),
    "header and footer": (
        document(paragraph("Body"), header=paragraph("Ref HB-12"), footer=paragraph("Draft")),
        "Ref HB-12\nBody\nDraft",
    ),
    "comment": (
        document(
            paragraph("Body", _COMMENTED),
            comments=f'<w:comment w:id="0" w:author="Owner">{paragraph("Too dear")}</w:comment>',
        ),
        "Body\n\nComment by Owner: Too dear",
    ),
    "fields and controls": (
        document(
            paragraph("Due ", field("DATE", "3 May"), f"<w:sdt><w:sdtContent>{run(' at noon')}</w:sdtContent></w:sdt>")
        ),
        "Due 3 May at noon",
    ),
    "symbols": (
        document(
            paragraph(
                "5", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "g HB", "<w:r><w:noBreakHyphen/></w:r>", "7"
            )
        ),
        "5µg HB-7",
    ),
}
