"""Prints Markdown tables, a row at a time."""


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell).replace("|", r"\|") for cell in cells), "|", flush=True)


def print_header(*headings: str, texts: int = 1) -> None:
    """The columns after the first `texts` hold numbers."""
    print()
    print_row(*headings)
    print("|" + "---|" * texts + "---:|" * (len(headings) - texts))


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:#.3g}".rstrip(".")


def thread_count(threads: int) -> str:
    return f"{threads} thread{'s' * (threads > 1)}"
