"""What each change does to a stream's ledger, whether live or from the journal."""

from collections.abc import Callable
from typing import Any

from tdtstream.detection.change import Change
from tdtstream.detection.ledger import changes
from tdtstream.detection.ledger.effects import alerts, articles, storylines, time, topics, undo
from tdtstream.detection.ledger.stream import Ledger

EFFECTS: dict[type[Change], Callable[[Ledger, Any], None]] = {
    changes.Observe: time.observe,
    changes.Wait: time.wait,
    changes.Admit: articles.admit,
    changes.Withdraw: articles.withdraw,
    changes.Relocate: articles.relocate,
    changes.HoldTags: articles.hold_tags,
    changes.Forget: articles.forget,
    changes.Amend: articles.amend,
    changes.Open: topics.open_topic,
    changes.Absorb: topics.absorb,
    changes.Label: topics.label,
    changes.Confirm: topics.confirm,
    changes.Warm: alerts.warm,
    changes.Alert: alerts.alert,
    changes.Tested: topics.note_test,
    changes.Park: topics.park,
    changes.Reopen: topics.reopen,
    changes.Shut: topics.shut,
    changes.Drop: topics.drop,
    changes.Name: storylines.give_name,
    changes.Adopt: storylines.adopt,
    changes.Unite: storylines.unite,
    changes.Keep: undo.keep,
    changes.Lapse: undo.lapse,
}
