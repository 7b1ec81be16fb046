"""The report as one page. It loads nothing, and runs no script but its own."""

import base64
import gzip
import hashlib
from importlib.resources import files
from typing import Any

import numpy as np
import orjson
from jinja2 import Environment, PackageLoader

from sentitree.labels import THREE_CLASSES, polarities
from sentitree.readers.table import counted
from sentitree.render.layout import LONGEST_WORD
from sentitree.render.page import template
from sentitree.render.palette import printable, styles
from sentitree.report.findings import Findings, Verdict
from sentitree.report.mentions import Subject
from sentitree.text.markup import replacements

# They become one script, in this order.
_SCRIPTS = ["elements", "data", "state", "corrections", "overview", "trend", "groups"]
_SCRIPTS += ["passages", "texts", "trees", "main"]


def page(findings: Findings) -> str:
    # Byte by byte across the whole table, so that the zeros of the high bytes lie together.
    planes = np.concatenate(findings.trees).T.tobytes()
    folder = files(__package__) / "page"
    script = "".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    script = f'"use strict";\n{script}'
    environment = Environment(loader=PackageLoader("sentitree.report", "page"), autoescape=True)
    return environment.get_template("page.html").render(
        title=printable(findings.rows.source),
        rows=findings.rows,
        counted=counted,
        has_trend=findings.trend is not None,
        data=orjson.dumps(_data(findings)).decode().replace("<", "\\u003c"),
        trees=base64.b64encode(gzip.compress(planes, 5, mtime=0)).decode(),
        tree_style=template("tree.css").render(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _data(findings: Findings) -> dict[str, Any]:
    """What `data.js` reads."""
    rows, trend, signs = findings.rows, findings.trend, polarities(findings.labels) or ()
    texts = zip(rows.lines, rows.ids, rows.texts, findings.verdicts, strict=True)
    return {
        "key": hashlib.sha256(orjson.dumps(rows.texts)).hexdigest()[:16],  # for its corrections
        "labels": [
            style._asdict() | {"ink": style.ink, "polarity": THREE_CLASSES[sign + 1]}
            for style, sign in zip(styles(findings.labels), signs, strict=True)
        ],
        "fields": ("row", "id", "text", *Verdict._fields),
        "texts": [(*row, *verdict) for *row, verdict in texts],
        "markup": [(i, r) for i, text in enumerate(rows.texts) if (r := replacements(text))],
        "breakdowns": [*map(tuple, rows.breakdowns)],
        "periods": trend and tuple(trend.periods),
        "changes": [*trend.changes.items()] if trend else [],
        "problems": [*map(_subject, findings.problems)],
        "likings": [*map(_subject, findings.likings)],
        "topics": [*map(_subject, findings.topics)],
        "longestWord": LONGEST_WORD,
        "nodes": [*map(len, findings.trees)],
    }


def _subject(subject: Subject) -> tuple[str, bool, list[Any]]:
    mentions = [
        (m.text, THREE_CLASSES.index(m.polarity), *m.thing, *m.mark, *m.passage)
        for m in subject.mentions
    ]
    return subject.term, subject.is_own, mentions
