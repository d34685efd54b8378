"""What an import tells the owner."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, TypeAlias, get_args

from chaffwall.domain import Label, Verdict, storable
from chaffwall.files import advice
from chaffwall.files.remarks import Remark, Repair, Skipped

MAX_LISTED = 1_000

Change: TypeAlias = Literal["added", "edits", "relabelled", "labels_kept"]

_ONLY_HAM = (
    "These files hold no spam, as most exports do not, so they teach only what honest submissions look like. "
    "WordPress leaves spam out of its export and Akismet deletes it after "
    "15 days, so save it now and import that file as well: wp comment list --status=spam --format=csv "
    "--fields=comment_ID,comment_post_ID,comment_author,comment_author_email,comment_author_url,comment_author_IP,"
    "comment_date_gmt,comment_content,comment_approved,comment_agent,comment_type,user_id > spam.csv"
)
_MOSTLY_SPAM = f"Most labels here are spam. If the label column runs the other way, {advice.GIVE_SPAM_VALUES}."
_REPLACES = (
    "The same file was imported before, and read differently. This import replaces that one, "
    "except for submissions that a person has decided since."
)


@dataclass
class Summary:
    dry_run: bool
    labels: Counter[Label | None] = field(default_factory=Counter)  # of every row read, accounts included
    accounts: int = 0
    changes: Counter[Change] = field(default_factory=Counter)
    replay: Counter[tuple[Label | None, Verdict]] = field(default_factory=Counter)
    remark_counts: Counter[type[Remark]] = field(default_factory=Counter)
    remarks: list[Remark] = field(default_factory=list)
    decision: str | None = None
    replaces: list[str] = field(default_factory=list)

    def note(self, remark: Remark) -> bool:
        """False once too many of its kind are listed."""
        self.remark_counts[type(remark)] += 1
        if listed := self.remark_counts[type(remark)] <= MAX_LISTED:
            self.remarks.append(type(remark)(storable(remark.file), remark.line, storable(remark.cause)[:2000]))
        return listed

    def shape(self) -> dict[str, Any]:
        replay = {
            label or "unlabelled": {verdict: self.replay[label, verdict] for verdict in ("ham", "hold", "spam")}
            for label in ("ham", "spam", None)
        }
        return {
            "dry_run": self.dry_run,
            "decision": self.decision,
            "replaces": self.replaces,
            "read": self.labels.total(),
            "ham": self.labels["ham"],
            "spam": self.labels["spam"],
            "unlabelled": self.labels[None],
            "skipped": self.remark_counts[Skipped],
            "repaired": self.remark_counts[Repair],
            "accounts": self.accounts,
            **{change: self.changes[change] for change in get_args(Change)},
            "duplicates": self.labels.total() - self.accounts - self.changes["added"],
            "skipped_rows": [asdict(remark) for remark in self.remarks if isinstance(remark, Skipped)],
            "repairs": [asdict(remark) for remark in self.remarks if isinstance(remark, Repair)],
            "notes": [str(remark) for remark in self.remarks if type(remark) is Remark] + self._advice(),
            "replay": replay if self.replay else None,
        }

    def _advice(self) -> list[str]:
        ham, spam = self.labels["ham"], self.labels["spam"]
        labels = [_ONLY_HAM] if ham and not spam else [_MOSTLY_SPAM] if spam > 2 * ham > 0 else []
        return [_REPLACES, *labels] if self.replaces else labels
