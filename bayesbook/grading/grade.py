"""`bayesbook grade`: add files to a class, take in the marker's changes, and write the results."""

from dataclasses import dataclass, field
from pathlib import Path

from bayesbook.course.record import Record, read_record
from bayesbook.errors import BookError
from bayesbook.grading import gradebook, marking_page, marks_sheet, platforms, summary, table
from bayesbook.grading.feedback import feedback_file, feedback_page
from bayesbook.grading.gathering import Gathered, gather
from bayesbook.grading.kept import Kept
from bayesbook.grading.marks import OWNER, SAVED_FILES, Marks, code_for
from bayesbook.grading.marks_folder import MarksFolder, open_marks_folder
from bayesbook.grading.roster import Roster
from bayesbook.grading.scoring import Result, score_all
from bayesbook.grading.sections import Sorter
from bayesbook.grading.submission import Submission, read_submission
from lib.practice.receipts import normal_id


@dataclass
class Graded:
    """The rows of `grades.csv`, the files to write, and a remark on those that need one."""

    results: list[Result]
    files: dict[str, bytes] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)


def grade(
    assignment: Path,
    source: Path | None,
    out: Path,
    roster: Path | None = None,
    id_column: str = "",
    score_column: str = "",
) -> Graded:
    """Grade a folder, a zip or a notebook into `out`, beside whatever has been graded there."""
    record = read_record(assignment)
    if source and out.resolve().is_relative_to(source.resolve()):
        raise BookError(f"{out} is among the submissions; choose an --out outside {source}")
    with open_marks_folder(out, record.code) as folder:
        kept = Kept(out)
        if kept.is_new:
            kept.version_1["rows"] = table.version_1_rows(out)
            kept.version_1["pages"] = [name for name in folder.ours if name.startswith("feedback/")]
        if not source and not kept.arrivals:
            raise BookError(f"{out} holds no notebooks yet; name a folder or a zip of them")
        marks = Marks(record, kept.changes)
        sheet = marks_sheet.MarksSheet(out / marks_sheet.FILE, marks)
        for saved in sorted(out.glob(SAVED_FILES)):
            marks.take_saved(saved)

        files = _read_class(source, marks, kept, folder)
        people = _read_roster(roster, id_column, score_column, kept, files)
        graded = _results(gather(files, people, marks), people, marks, kept)
        with folder.writing(graded.files, spared=set(kept.version_1["pages"])):
            kept.save(roster)
        sheet.update(_written_answers(graded.results, record))
    return graded


def _read_class(
    source: Path | None, marks: Marks, kept: Kept, folder: MarksFolder
) -> list[Submission]:
    record = marks.record
    sorter, submissions = Sorter(record), []
    for file in kept.files(source):
        submissions.append(submission := read_submission(file, record, sorter))
        folder.add_pictures(submission.pictures)
        submission.pictures.clear()  # a class's plots need not all be in memory
    owned = {one.key for one in submissions if marks.value(code_for(record, one.key, OWNER))}
    return kept.still_standing(submissions, owned)


def _read_roster(
    path: Path | None, id_column: str, score_column: str, kept: Kept, files: list[Submission]
) -> Roster | None:
    """The roster that was given, or else the last one, with the columns that were named for it."""
    if not path and not kept.roster.exists():
        if id_column or score_column:
            raise BookError("--id-column and --score-column name a roster's columns; add --roster")
        return None
    if path and not (kept.roster.exists() and path.read_bytes() == kept.roster.read_bytes()):
        kept.options = {}
    named = {"id_column": id_column, "score_column": score_column}
    kept.options |= {option: column for option, column in named.items() if column}
    typed = {normal_id(file.typed) for file in files}
    return Roster(path or kept.roster, typed, kept.options.get("id_column", ""))


def _results(gathered: Gathered, roster: Roster | None, marks: Marks, kept: Kept) -> Graded:
    record = marks.record
    results, aside = score_all(gathered.rows, marks), score_all(gathered.aside, marks)
    earlier = table.not_superseded(kept.version_1["rows"], [*results, *aside])
    standing = {normal_id(row[0]) for row in earlier} - {""}
    results = [one for one in results if normal_id(one.submission.student) not in standing]

    graded = Graded(results)
    scored = sum(result.score is not None for result in results)
    graded.remarks[table.FILE] = f"{scored} with a score, {len(results) - scored} without" + (
        f", and {len(earlier)} {table.EARLIER}, whose files were not kept" if earlier else ""
    )
    graded.files[table.FILE] = table.grades_csv(results, earlier, record)
    graded.files[marking_page.FILE] = marking_page.marking_page([*results, *aside], marks)
    graded.files[summary.FILE] = summary.summary_page(results, marks)
    _add_feedback(graded, marks)
    if roster:
        final = {normal_id(one.submission.student): one.score for one in results if one.final}
        scores = {
            gathered.people[who]: final[who] or 0.0 for who in final if who in gathered.people
        }
        upload = gradebook.upload(roster, scores, record, kept.options.get("score_column", ""))
        graded.files[gradebook.UPLOAD] = upload.content
        graded.remarks[gradebook.UPLOAD] = f"final scores for {upload.remark}"
    return graded


def _add_feedback(graded: Graded, marks: Marks) -> None:
    returned = {}
    for result in graded.results:
        own = result.submission
        if own.student:
            page = graded.files[feedback_file(own.student)] = feedback_page(result, marks)
            # A platform returns a page to whoever uploaded the file, who may not be its owner.
            uploaders = {platforms.account_of(name) for name in own.files} - {""}
            name = next(filter(None, map(platforms.feedback_name, own.files)), "")
            if result.final and name and len(uploaders) == 1 and not own.sent_by_another:
                returned[name] = page
    if returned:
        graded.files[gradebook.FEEDBACK_ZIP] = gradebook.feedback_zip(returned)
        graded.remarks[gradebook.FEEDBACK_ZIP] = f"feedback for {len(returned)}, to return in bulk"


def _written_answers(results: list[Result], record: Record) -> dict[str, tuple[str, str]]:
    return {
        result.codes[label]: (label, result.submission.student)
        for label in record.written
        for result in results
        if label in result.submission.texts
    }
