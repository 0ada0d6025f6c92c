"""Citations as astronomers write them: Jeffreys (1961), or (Jeffreys 1961).

The website and the plain notebooks both take their wording from here, and add their own links.
"""

from pybtex.database import Entry
from pybtex.richtext import Text

# What stands between two works of one `cite:t` or `cite:p` role.
BETWEEN = {"cite:t": " and ", "cite:p": "; "}


def authors(entry: Entry) -> str:
    """One or two surnames, or the first with "et al.". Editors, or else the title, stand in."""
    people = entry.persons.get("author") or entry.persons.get("editor")
    if not people:
        return str(Text.from_latex(entry.fields.get("title", entry.key)))
    names = [
        " ".join(str(part) for part in person.rich_prelast_names + person.rich_last_names)
        for person in people
    ]
    return f"{names[0]} et al." if len(names) > 2 or "others" in names else " and ".join(names)
