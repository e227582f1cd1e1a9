"""Small presentations, OpenDocument files, books and PDFs."""

from tests.formats.word_samples import NAMESPACES, relationships, zipped

_OPEN = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"'
    for name, kind in {"office": "office", "text": "text", "style": "style", "draw": "drawing"}.items()
)


def opendocument(body, styles="", header="", manifest=""):
    page = f'<style:master-page style:name="A"><style:header>{header}</style:header></style:master-page>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "META-INF/manifest.xml": f"<manifest>{manifest}</manifest>",
            "styles.xml": f"<office:document-styles {_OPEN}><office:master-styles>{page}</office:master-styles>"
            "</office:document-styles>",
            "content.xml": f"<office:document-content {_OPEN}><office:automatic-styles>{styles}"
            f"</office:automatic-styles><office:body><office:text>{body}</office:text></office:body>"
            "</office:document-content>",
        }
    )


def deck(*slides, comment):
    """The slides' parts are numbered against their order, as they are once slides have been moved."""
    names = [f"slides/slide{number}.xml" for number in range(len(slides), 0, -1)]
    listed = "".join(f'<p:sldId id="{256 + at}" r:id="s{at}"/>' for at in range(len(slides)))
    return zipped(
        {
            "_rels/.rels": relationships(("a", "officeDocument", "ppt/presentation.xml")),
            "ppt/presentation.xml": f"<p:presentation {NAMESPACES}><p:sldIdLst>{listed}</p:sldIdLst></p:presentation>",
            "ppt/_rels/presentation.xml.rels": relationships(*((f"s{n}", "slide", to) for n, to in enumerate(names))),
            "ppt/slides/_rels/slide1.xml.rels": relationships(("a", "comments", "../comments/a.xml")),
            "ppt/comments/a.xml": f"<p:cmLst {NAMESPACES}><p:cm><p:text>{comment}</p:text></p:cm></p:cmLst>",
        }
        | {
            f"ppt/{name}": f"<p:sld {NAMESPACES}><p:cSld><p:spTree><p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"
            "</p:spTree></p:cSld></p:sld>"
            for name, runs in zip(names, slides, strict=True)
        }
    )


def book(*chapters, **more):
    items = "".join(
        f'<item id="c{n}" href="{n}.xhtml" media-type="application/xhtml+xml"/>' for n in range(len(chapters))
    )
    order = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>'
            '<rootfile full-path="book.opf" media-type="application/oebps-package+xml"/></rootfiles></container>',
            "book.opf": f'<package xmlns="http://www.idpf.org/2007/opf"><manifest>{items}</manifest>'
            f"<spine>{order}</spine></package>",
            "book.css": "span.low { vertical-align: sub }",
        }
        | {
            f"{n}.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{chapter}</body></html>'
            for n, chapter in enumerate(chapters)
        }
        | {f"META-INF/{name}.xml": content for name, content in more.items()}
    )


SCAN = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def lines(*shown):
    return (
        "BT /F 10 Tf 12 TL 50 700 Td "
        + " T* ".join(each if "Tj" in each or "TJ" in each else f"({each}) Tj" for each in shown)
        + " ET"
    )


def drawn_pdf(*pages, fields=()):
    """Each page is its drawing commands. The fields are on the first."""
    annotations = " ".join(f"{3 + number} 0 R" for number in range(len(fields)))
    first = 3 + len(fields)
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{annotations}]>>>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{first + 2 * n} 0 R' for n in range(len(pages)))}]>>",
        *(f"<</Type/Annot/Subtype/Widget{field}>>" for field in fields),
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R/Annots[{annotations if page is pages[0] else ''}]"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}{contents}>>")
        objects.append(f"<</Length {len(page)}>>stream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")
