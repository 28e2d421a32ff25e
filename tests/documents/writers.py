"""One small article, written in every format."""

import io
import textwrap

import docx

TITLE = "Offshore wind power"
FIRST = (
    "Offshore wind farms feed the power grid through undersea cables, and floating turbines let them stand "
    "in deep water. Each turbine drives a generator whose output goes to a substation near the coast."
)
HEADING = "Rotor design"
SECOND = (
    "Carbon fibre blades bend in a storm, so that the gear box and the steel tower carry less of the load."
)
ITEMS = ["Blade pitch control", "Yaw motors"]
CELLS = [["Cable type", "Copper core"], ["Export cable", "Array cable"]]
BLOCKS = [TITLE, FIRST, HEADING, SECOND, *ITEMS, *CELLS[0], *CELLS[1]]

MARKDOWN = f"""# {TITLE}

[![build](badge.svg)](ci.html)

{textwrap.fill(FIRST.replace("wind farms", "*wind* [farms](farms.md)"), 60)}

```sh
pip install windmill
```

## {HEADING}
{SECOND.replace("gear box", "`gear box`")}

- {ITEMS[0]}
- [x] {ITEMS[1]}

| Cable type | Copper core |
|---|---|
| Export cable | Array cable |
"""

ARTICLE = f"""<h1>{TITLE}</h1><p>{FIRST.replace("undersea", "under<b>sea</b>")}</p>
<h2 id="related-work">{HEADING}</h2><p>{SECOND}</p><ul><li>{ITEMS[0]}<li>{ITEMS[1]}</ul>
<table><tr><th>Cable type<th>Copper core<tr><td>Export cable<td>Array cable</table>"""

HTML = f"""<!DOCTYPE html><html><head><title>{TITLE}</title><style>p {{font: "Helvetica Neue"}}</style></head>
<body><header>Daily Breeze</header><nav>Home page</nav><div class="cookie-banner">We use cookies.</div>
<div class="page has-sidebar">{ARTICLE}<pre>pip install windmill</pre><p hidden>Draft note</p></div>
<div><a href="a">Next story</a> | <a href="b">Top stories</a></div><script>track()</script>
<footer><p>All rights reserved</p></footer></body></html>"""


def word_document():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Daily Breeze"
    document.add_heading(TITLE, 0)
    document.add_paragraph(FIRST)
    document.add_heading(HEADING)
    document.add_paragraph(SECOND)
    for item in ITEMS:
        document.add_paragraph(item, "List Bullet")
    for row, texts in zip(document.add_table(2, 2).rows, CELLS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return document


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf(pages, trailer=""):
    """Each page is a list of (x, y from the top, size, text), drawn in that order."""
    font = "<< /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >> >>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>"]
    for page in pages:
        drawn = "\n".join(f"BT /F {size} Tf {x} {800 - y} Td ({text}) Tj ET" for x, y, size, text in page)
        layout = f"/MediaBox [0 0 600 800] /Resources << /Font {font} >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {layout} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(drawn)} >>\nstream\n{drawn}\nendstream")
    content, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{each}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(content)}\n%%EOF"
    return (content + index + end).encode("cp1252")


def column(text, x, y, width=45):
    return [(x, y + 12 * number, 10, line) for number, line in enumerate(textwrap.wrap(text, width))]


def article_pdf():
    """Two pages, with a running head, page numbers, and a paragraph that goes on over the page."""
    first = column(FIRST, 60, 130)
    one = [(60, 100, 18, TITLE), *first[:3]]
    two = [(x, y - 70, size, text) for x, y, size, text in first[3:]]
    two += [(60, 140, 13, HEADING), *column(SECOND, 60, 160), (60, 210, 10, f"• {ITEMS[0]}")]
    two += [(60, 222, 10, f"• {ITEMS[1]}")]
    two += [
        (60 + 100 * i, 250 + 12 * j, 10, cell) for j, row in enumerate(CELLS) for i, cell in enumerate(row)
    ]
    margins = [[(60, 40, 9, "Daily Breeze"), (290, 770, 9, f"Page {number} of 2")] for number in (1, 2)]
    return pdf([margins[0] + one, margins[1] + two])


def encrypted_pdf():
    keys = f"/O <{'ab' * 32}> /U <{'cd' * 32}>"
    return pdf(
        [column(FIRST, 60, 60)], f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {keys} >>"
    )
