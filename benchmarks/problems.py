"""The share of the negative reviews that a report's first twenty problems cover.

    python benchmarks/problems.py DATA [--split dev] [--passages]

With `--passages`, it also prints the ten examples of each of the first ten problems, to be read.
"""

import argparse
from pathlib import Path

import sentitree
from sentitree.readers.formats import open_table
from sentitree.readers.table import Layout
from sentitree.report.findings import examine
from sentitree.report.rows import Request, read_rows
from sentitree.report.summary import summary

SETS = ("uber", "earphones", "skytrax", "clothing")


def findings_of(model, path):
    return examine(model, read_rows(open_table(path, Layout()), Layout(), Request()), {}, False)


def coverage(findings):
    negative = {
        at for at, verdict in enumerate(findings.verdicts) if verdict.polarity == "negative"
    }
    covered = {text for problem in findings.problems[:20] for text in problem.texts}
    return len(negative & covered) / len(negative)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds general/")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--passages", action="store_true")
    options, model = parser.parse_args(), sentitree.load()
    for name in options.sets:
        findings = findings_of(model, options.data / f"general/{name}-{options.split}.tsv.gz")
        problems = summary(findings)["problems"]
        listed = ", ".join(f"{problem['term']} {problem['texts']}" for problem in problems[:20])
        print(f"{name}: {100 * coverage(findings):.1f}% by {listed}")
        for problem in problems[:10] if options.passages else ():
            print(f"  {problem['term']}", *(e["text"] for e in problem["examples"]), sep="\n    ")


if __name__ == "__main__":
    main()
