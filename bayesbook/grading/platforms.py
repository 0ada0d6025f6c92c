"""How learning platforms name the files in a zip of submissions, and those that go back."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

GRADESCOPE_LIST = "submission_metadata.yml"
_CANVAS = re.compile(r"([^_/]*[^\W\d_][^_/]*_(?:LATE_|late_)?(\d+)_\d{3,})_.+")
_MOODLE = re.compile(r"(?:^|/)([^_/]*_(\d+)_assignsubmission)_[a-z]+")
_BLACKBOARD = re.compile(r"_([^_/]+)_attempt_\d{4}(?:-\d\d){5}")
# Brightspace's index, Gradescope's lists, and Blackboard's receipt for each attempt.
_THEIR_OWN = re.compile(r"index\.html|(?:submission_)?metadata\.yml|.*_attempt_[\d-]{19}\.txt")


def is_platform_s_own(name: str) -> bool:
    """Whether a platform put this file into the zip, and no student did."""
    return bool(_THEIR_OWN.fullmatch(PurePosixPath(name).name))


def account_of(name: str) -> str:
    """Who uploaded a file, if its name says.

    >>> account_of("leeann_LATE_101_9001_handout.ipynb")
    'canvas:101'
    >>> account_of("Ann Lee_7_assignsubmission_file/handout.ipynb")
    'moodle:7'
    """
    if found := _MOODLE.search(name):
        return f"moodle:{found[2]}"
    if found := _BLACKBOARD.search(name):
        return f"id:{found[1]}"
    if found := _CANVAS.fullmatch(PurePosixPath(name).name):
        return f"canvas:{found[2]}"
    return ""


def gradescope_accounts(listing: bytes) -> Iterator[tuple[str, str]]:
    """Each folder in Gradescope's list, with the account of its one submitter."""
    import yaml  # which is slow to import, and seldom needed

    try:
        for folder, facts in yaml.load(listing, yaml.BaseLoader).items():
            if len(people := facts[":submitters"]) == 1 and people[0].get(":sid"):
                yield folder, f"id:{people[0][':sid']}"
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, RecursionError):
        return  # the list only confirms the ids in the notebooks


def chosen_part(name: str) -> str:
    """A file's name, less the numbers that Canvas or Moodle added, which may look like ids."""
    return re.sub(r"_\d+(?:_\d+_|_assignsubmission)", "_", name) if account_of(name) else name


def feedback_name(name: str) -> str:
    """The name under which a platform returns a page to whoever uploaded this file, or nothing.

    >>> feedback_name("leeann_LATE_101_9001_handout.ipynb")
    'leeann_LATE_101_9001_feedback.html'
    """
    platform = account_of(name).partition(":")[0]
    if platform == "moodle" and (found := _MOODLE.search(name)):
        return f"{found[1]}_file/feedback.html".replace("\\", " ")
    if platform == "canvas" and (found := _CANVAS.fullmatch(PurePosixPath(name).name)):
        return f"{found[1]}_feedback.html".replace("\\", " ").lstrip(".")
    return ""
