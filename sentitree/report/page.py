"""The report as one page. It loads nothing, and runs no script but its own."""

import base64
import gzip
import hashlib
from importlib.resources import files

import numpy as np
import orjson
from jinja2 import Environment, PackageLoader

from sentitree.labels import THREE_CLASSES, polarities
from sentitree.render.layout import LONGEST_WORD
from sentitree.render.page import template
from sentitree.render.palette import printable, styles
from sentitree.report.findings import Findings, Verdict
from sentitree.text.markup import replacements


def page(findings: Findings) -> str:
    verdicts = findings.verdicts
    signs = polarities(findings.labels) or ()
    texts = orjson.dumps([verdict.text for verdict in verdicts])
    data = {
        "key": hashlib.sha256(texts).hexdigest()[:16],  # under which the browser keeps corrections
        "labels": [
            style._asdict() | {"ink": style.ink, "polarity": THREE_CLASSES[sign + 1]}
            for style, sign in zip(styles(findings.labels), signs, strict=True)
        ],
        "by": findings.by,
        "groups": findings.groups,
        "fields": Verdict._fields,
        "texts": [*map(tuple, verdicts)],
        "markup": [(i, r) for i, v in enumerate(verdicts) if (r := replacements(v.text))],
        "longestWord": LONGEST_WORD,
        "nodes": [*map(len, findings.trees)],
        "topics": [
            [
                topic.term,
                topic.name is not None,
                [
                    (m.text, THREE_CLASSES.index(m.polarity), *m.thing, *m.mark, *m.passage)
                    for m in topic.strongest_first()
                ],
            ]
            for topic in findings.topics
        ],
    }
    # Byte by byte across the whole table, so that the zeros of the high bytes lie together.
    planes = np.concatenate(findings.trees).T.tobytes()
    script = (files(__package__) / "page.js").read_text("utf-8")
    environment = Environment(loader=PackageLoader("sentitree.report", ""), autoescape=True)
    return environment.get_template("page.html").render(
        title=printable(findings.source),
        by=findings.by,
        data=orjson.dumps(data).decode().replace("<", "\\u003c"),
        trees=base64.b64encode(gzip.compress(planes, 1, mtime=0)).decode(),
        tree_style=template("tree.css").render(),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
