"""Fails if a link in the README or the manual leads to no file or no heading."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors_in(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def main() -> None:
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "docs/reference/README.md"]:
        for path, anchor in re.findall(r"\]\(([^)#\s]*)#?([^)\s]*)\)", prose_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_in(target)):
                broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor} leads nowhere")
    sys.exit("\n".join(broken) or 0)


if __name__ == "__main__":
    main()
