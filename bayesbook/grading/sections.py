"""Sort a notebook's cells under the parts that they answer, and take the handout's own text out.

Only the text says where a cell belongs: Colab keeps no ids, and a split or a copy makes new ones.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from bayesbook.course.record import Record, without_inputs
from bayesbook.grading.saved import Cell
from lib.practice.receipts import WRITTEN_MAGIC, written_answer

# The other sections are the problems' openings, by number, and the parts, by label.
OPENING, CLOSING = "opening", "closing"
_MARKER = re.compile(
    r"^#{1,6} +(?:(?P<part>\d+[a-z])\b|Problem (?P<problem>\d+):|Before you hand in)"
    rf"|^ *(?:%%{WRITTEN_MAGIC}|\**Your answer to) +(?P<words>\d+[a-z])\b[:*]*",
    re.M,
)
_MAGIC = re.compile(rf"^ *%%{WRITTEN_MAGIC} +(\d+[a-z])\b", re.M)
_ANSWER_CALL = re.compile(r"""\.answer\(\s*["'](\d+[a-z])["']""")
# A cell of ours in which the student has typed at most their id.
_BARE = re.compile(
    r"""(?:\w+ = \.\.\.\s*)?(?:homework\.answer\("\w+", \w+\)|homework\.summary\(\))?\s*"""
    r"|STUDENT_ID =[^#\n]*(?:# between the quotation marks)?\s*"
)
Sections = dict[str, list[Cell]]


class Sorter:
    """Knows one assignment's handout."""

    def __init__(self, record: Record):
        self._record = record
        set_up = (without_inputs(text) for text in record.handout if "Homework(" in text)
        self._set_up = {line for text in set_up for line in text.split("\n")}
        self._given = {text.strip(): self._pieces(text) for text in record.handout}
        self._paragraphs = [_paragraphs(text) for text in record.handout if text.strip()]
        self._any_paragraph = {one for paragraphs in self._paragraphs for one in paragraphs}

    def own_work(self, cells: list[Cell]) -> Sections:
        """What the student added or changed, by section."""
        work: Sections = defaultdict(list)
        section = OPENING
        for cell in cells:
            given = self._given.get(cell.source.strip())
            if cell.is_code and not (WRITTEN_MAGIC in cell.source and _MAGIC.search(cell.source)):
                if cell.sets_up:
                    cell = Cell(True, self._added_to_set_up(cell.source))
                if given is None and not _BARE.fullmatch(cell.source):
                    labels = self._record.numbers.keys() & _ANSWER_CALL.findall(cell.source)
                    for place in labels or [section]:
                        work[place].append(cell)
                continue
            pictures = cell.pictures
            for place, text in given or self._pieces(cell.source):
                section = place or section
                if not given and (words := self._own_words(text)):
                    work[section].append(Cell(False, words, pictures=pictures))
                    pictures = []
            if pictures:
                work[section].append(replace(cell, is_code=False, source="", pictures=pictures))
        return dict(work)

    def _pieces(self, text: str) -> list[tuple[str, str]]:
        """A cell of text, cut wherever it begins a section, with that section or nothing."""
        pieces, place, start, above = [], "", 0, ""
        for marker in _MARKER.finditer(text):
            label = marker["part"] or marker["words"]
            if label and label not in self._record.parts:
                continue
            before = text[start : marker.start()]
            if marker["words"] and not place:  # a remark above the line that names the part
                above = before
            else:
                pieces.append((place, above + before))
                above = ""
            place = label or marker["problem"] or CLOSING
            start = marker.end() if marker["words"] else marker.start()
        return [*pieces, (place, above + text[start:])]

    def _added_to_set_up(self, source: str) -> str:
        lines = without_inputs(source).split("\n")
        return "\n".join(line for line in lines if line not in self._set_up) if self._set_up else ""

    def _own_words(self, text: str) -> str:
        if not self._given and text.startswith("#"):  # a version 1 record, parted from its handout
            return ""
        for paragraphs in self._paragraphs:
            if text.startswith(paragraphs[0]):
                for paragraph in paragraphs:
                    text = text.replace(paragraph, "", 1)
        words = written_answer(text)
        return "" if self._any_paragraph.issuperset(_paragraphs(words)) else words


def _paragraphs(text: str) -> list[str]:
    return [paragraph.strip() for paragraph in text.split("\n\n") if paragraph.strip()]


def version_1_words(cells: list[Cell], label: str) -> str:
    """The words that version 1 of the grader found, which its stored marks are filed under."""

    def answers() -> Iterator[str]:
        for cell in cells:
            if (magic := _MAGIC.match(text := cell.source.lstrip())) and magic[1] == label:
                yield written_answer(text[magic.end() :])

    return "\n\n[Another cell answers this too:]\n\n".join(dict.fromkeys(filter(None, answers())))
